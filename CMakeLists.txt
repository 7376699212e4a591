cmake_minimum_required(VERSION 3.22)
project(droves VERSION 0.1.0 LANGUAGES CXX)

option(DROVES_TESTS "Build the tests" ON)
option(DROVES_CUDA "Build the cuda back end, if nvcc is found" ON)
option(DROVES_VIEWER "Build the viewer, if its libraries are found" ON)
option(DROVES_PYTHON_MODULE "Build the Python module, if pybind11 is found" ON)
option(DROVES_WERROR "Treat compiler warnings as errors" OFF)
option(DROVES_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
# Files that are compiled together share the work on their headers, which halves a first build. So
# two files of one library may not give the same name to different things, even privately.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(DROVES_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  # UBSan's checks of pointers double the time to build, and AddressSanitizer watches those.
  string(APPEND CMAKE_CXX_FLAGS " -fsanitize=address,undefined,float-cast-overflow"
    " -fno-sanitize=null,vptr,alignment,pointer-overflow,object-size"
    " -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS")
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The same objects go into programs and shared libraries. Hidden names keep their calls direct.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Cuda.cmake)
include(cmake/Python.cmake)

add_subdirectory(model)
add_subdirectory(cpu_ref)
add_subdirectory(kernels)
add_subdirectory(host)
add_subdirectory(render/session)
add_subdirectory(bindings/godot)
add_subdirectory(bench)
include(cmake/Install.cmake)
if(DROVES_VIEWER)
  add_subdirectory(render)
endif()

include(cmake/Packaging.cmake)
if(DROVES_PYTHON_MODULE)
  add_subdirectory(bindings/python python)
endif()

if(DROVES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
