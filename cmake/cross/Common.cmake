# For the toolchain files beside it. DROVES_LIBRARIES is a folder whose usr/ has the target's.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DROVES_LIBRARIES)
set(CMAKE_C_COMPILER ${compiler_folder}${triple}-gcc${flavour})
set(CMAKE_CXX_COMPILER ${compiler_folder}${triple}-g++${flavour})
set(CMAKE_FIND_ROOT_PATH ${DROVES_LIBRARIES}/usr /usr/${triple})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
