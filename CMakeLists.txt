cmake_minimum_required(VERSION 3.22)
project(droves VERSION 0.1.0 LANGUAGES CXX)

option(DROVES_TESTS "Build the tests" ON)
option(DROVES_CUDA "Build the cuda back end, if nvcc is found" ON)
option(DROVES_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Targets.cmake)

add_subdirectory(model)
add_subdirectory(cpu_ref)
add_subdirectory(kernels)
add_subdirectory(host)
add_subdirectory(bench)

if(DROVES_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
