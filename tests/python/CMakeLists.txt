# Python itself is not built with the sanitizer, so it cannot load a module that is.
if(NOT TARGET droves_python OR CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  return()
endif()

# As one test, because importing pandas takes longer than most cases do.
add_test(NAME python COMMAND ${DROVES_PYTHON} -B -W ignore::UserWarning -m unittest
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set(path ${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/cli)
set_tests_properties(python PROPERTIES ENVIRONMENT
  "DROVES=$<TARGET_FILE:droves>;PYTHONPATH=${path};CUDA_VISIBLE_DEVICES=;OPENBLAS_NUM_THREADS=1")
