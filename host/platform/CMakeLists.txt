droves_library(droves_platform droves_model fmt::fmt PkgConfig::xxHash)
if(MINGW)
  # system_windows.cpp says why.
  target_link_options(droves_platform INTERFACE LINKER:--wrap=mbrtowc)
endif()
