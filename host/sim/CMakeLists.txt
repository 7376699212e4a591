find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libzstd libxxhash>=0.8)

droves_library(droves_sim droves_scenario droves_kernels droves_ref droves_model
  fmt::fmt PkgConfig::Codecs)
if(MINGW)
  target_link_options(droves_sim INTERFACE LINKER:--wrap=mbrtowc)  # system_windows.cpp says why.
endif()
