# Finds nvcc, and says how it must compile for the results to match the CPU's.
set(DROVES_HAS_CUDA OFF CACHE INTERNAL "")

find_program(DROVES_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(DROVES_NVCC)
  file(REAL_PATH ${DROVES_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH toolkit_bin)
  set(DROVES_TOOLKIT_INCLUDE_DIRS ${toolkit_bin}/../include)
  execute_process(COMMAND ${DROVES_NVCC} --version OUTPUT_VARIABLE nvcc_says)
  string(REGEX MATCH "release ([0-9]+)" nvcc_says "${nvcc_says}")
  set(nvcc_major ${CMAKE_MATCH_1})
endif()

# nvcc has had C++20 since version 12.
if(NOT DROVES_CUDA OR NOT nvcc_major GREATER_EQUAL 12)
  message(STATUS "Building without the cuda back end, which needs DROVES_CUDA and nvcc 12 or later")
  return()
endif()

set(DROVES_HAS_CUDA ON CACHE INTERNAL "")
set(DROVES_CUDA_CODE "arch=compute_75,code=[compute_75,sm_75,sm_80,sm_90]" CACHE STRING
  "nvcc's -gencode. Cards with no code of their own compile the PTX when the program starts")
set(CMAKE_CUDA_COMPILER ${DROVES_NVCC})
set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "")
enable_language(CUDA)

# CMake before 3.25.2 drops CUDA_STANDARD 20. A host function called from a kernel is only a
# warning, and compiles the kernel to nothing, so every warning is an error.
list(JOIN DROVES_EXACT_FLAGS "," host_flags)
set(DROVES_NVCC_FLAGS -std=c++20 --fmad=false --Werror=all-warnings -Xcompiler=${host_flags}
  CACHE INTERNAL "")

function(droves_cuda_library NAME)
  add_library(${NAME} STATIC ${ARGN})
  target_link_libraries(${NAME} PRIVATE droves_model)
  target_compile_options(${NAME} PRIVATE ${DROVES_NVCC_FLAGS} -gencode=${DROVES_CUDA_CODE})
  set_target_properties(${NAME} PROPERTIES CUDA_RUNTIME_LIBRARY None
    CUDA_STANDARD 20 CUDA_STANDARD_REQUIRED OFF)
  find_library(DROVES_CUDART cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  find_package(Threads REQUIRED)
  target_link_libraries(${NAME} PRIVATE ${DROVES_CUDART} Threads::Threads ${CMAKE_DL_LIBS})
endfunction()
