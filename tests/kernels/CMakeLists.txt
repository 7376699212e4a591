find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)

droves_test(kernel_tests droves_sim PkgConfig::Highway)
# Other tests run beside this one, and a thread that spins would hold up the one it waits for. It is
# the longest, so it starts first.
set_tests_properties(kernel_tests PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive COST 1000)

if(DROVES_HAS_CUDA)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME exact_ptx COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/exact_ptx.py
    ${PROJECT_SOURCE_DIR} ${CMAKE_CUDA_COMPILER} ${DROVES_NVCC_FLAGS})
endif()
