# How Droves's own folders are compiled. These are ordinary variables and directory properties, so a
# project that adds Droves as a subdirectory is not affected by them.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# A parent project that has chosen no build type still gets an optimised library.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")

if(DROVES_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  # UBSan's checks of pointers double the time to build, and AddressSanitizer watches those.
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined,float-cast-overflow"
    " -fno-sanitize=null,vptr,alignment,pointer-overflow,object-size"
    " -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
elseif(DROVES_SANITIZE_THREADS)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=thread")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The same objects go into programs and shared libraries. Hidden names keep their calls direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A unity build shares the work on headers between files, which halves a first build. So two files
# of one library may not give the same name to different things, even privately.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
