droves_library(droves_sim droves_scenario droves_kernels droves_ref droves_model
  fmt::fmt PkgConfig::Zstandard PkgConfig::xxHash)
if(MINGW)
  target_link_options(droves_sim INTERFACE LINKER:--wrap=mbrtowc)  # system_windows.cpp says why.
endif()
