# Finds nvcc, and says how it must compile for the results to match the CPU's. It compiles device
# code only: the program carries that as data, and links to nothing of CUDA's.
set(DROVES_HAS_CUDA OFF CACHE INTERNAL "")

find_program(DROVES_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(DROVES_NVCC)
  file(REAL_PATH ${DROVES_NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH DROVES_TOOLKIT_BIN)
  set(DROVES_TOOLKIT_INCLUDE_DIRS ${DROVES_TOOLKIT_BIN}/../include)
  execute_process(COMMAND ${DROVES_NVCC} --version OUTPUT_VARIABLE nvcc_says)
  string(REGEX MATCH "release ([0-9.]+)" nvcc_says "${nvcc_says}")
  set(nvcc_version ${CMAKE_MATCH_1})
endif()

# nvcc has had C++20 since version 12.
if(NOT DROVES_CUDA OR NOT nvcc_version VERSION_GREATER_EQUAL 12)
  message(STATUS "Building without the cuda back end, which needs DROVES_CUDA and nvcc 12 or later")
  return()
endif()
set(DROVES_HAS_CUDA ON CACHE INTERNAL "")

# Machine code serves every card of its major version, so these cover all from Turing to Blackwell.
# Later ones compile the PTX when they are first used.
set(architectures 75 80 90)
if(nvcc_version VERSION_GREATER_EQUAL 12.8)
  list(APPEND architectures 100 120)
endif()
set(DROVES_CUDA_ARCHITECTURES "${architectures}" CACHE STRING
  "The compute capabilities that the built-in kernels get machine code for")
set(DROVES_CUDA_CODE -gencode=arch=compute_75,code=compute_75)
foreach(each ${DROVES_CUDA_ARCHITECTURES})
  list(APPEND DROVES_CUDA_CODE -gencode=arch=compute_${each},code=sm_${each})
endforeach()

# A host function called from a kernel is only a warning, and compiles the kernel to nothing, so
# every warning is an error.
set(DROVES_NVCC_FLAGS -std=c++20 --fmad=false --Werror=all-warnings CACHE INTERNAL "")

# Compiles SOURCE with the nvcc flags that follow, into NAME.image. NAME.inc then defines an array
# called NAME of that file's contents, as TYPE, with a 0 at the end.
function(droves_embed_cuda NAME SOURCE TYPE)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/${NAME})
  add_custom_command(OUTPUT ${stem}.inc ${stem}.image
    COMMAND ${DROVES_NVCC} ${DROVES_NVCC_FLAGS} ${ARGN} -I${PROJECT_SOURCE_DIR}
      -MD -MT ${stem}.inc -MF ${stem}.d ${CMAKE_CURRENT_SOURCE_DIR}/${SOURCE} -o ${stem}.image
    COMMAND ${DROVES_TOOLKIT_BIN}/bin2c --const --static --padd 0 --type ${TYPE} --name ${NAME}
      ${stem}.image > ${stem}.inc
    DEPENDS ${SOURCE} DEPFILE ${stem}.d COMMENT "Building CUDA code ${SOURCE}" VERBATIM)
endfunction()
