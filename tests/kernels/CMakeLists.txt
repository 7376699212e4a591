droves_test(kernel_tests droves_verify PkgConfig::Highway)
# The long cases are a test of their own, which starts first.
set(long *.BuiltIn*:*.RandomScenarios*:*.TheFrontier*:ActivityCounts.*)
# Where there is an emulated driver, the activity counts are compared with it, below.
set(elsewhere $<$<TARGET_EXISTS:droves_cuda_emulator>:-ActivityCounts.*>)
add_test(NAME kernel_long COMMAND kernel_tests --gtest_brief=1 --gtest_filter=${long}${elsewhere})
set_tests_properties(kernel_long PROPERTIES COST 1000)
# Other tests run beside these, and a thread that spins would hold up the one it waits for.
set_tests_properties(kernel_long PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
# Under a sanitizer the rest take longer than all other units together, so they run as two halves.
set(half Stencils.*:LongIds.*)
add_test(NAME kernel_half COMMAND kernel_tests --gtest_brief=1 --gtest_filter=${half}-${long})
set_tests_properties(kernel_half PROPERTIES LABELS unit COST 500 ENVIRONMENT OMP_WAIT_POLICY=passive)
set_tests_properties(kernel_tests PROPERTIES COST 500
  ENVIRONMENT "OMP_WAIT_POLICY=passive;GTEST_FILTER=-${long}:${half}")

if(DROVES_HAS_CUDA)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME exact_ptx COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/exact_ptx.py
    ${PROJECT_SOURCE_DIR} ${DROVES_NVCC} ${DROVES_NVCC_FLAGS})
endif()

# These compare the GPU too where there is one, so they are run again on the emulated driver.
if(TARGET droves_cuda_emulator)
  add_dependencies(kernel_tests droves_cuda_emulator)
  add_test(NAME kernel_emulated COMMAND kernel_tests --gtest_brief=1
    --gtest_filter=GpuBackEnd.*:Worlds.*:LongIds.*:Live.*:ActivityCounts.*:ManyKinds.*Shape:Identity.Wide*:Identity.Crowds*)
  set_tests_properties(kernel_emulated PROPERTIES COST 900 ENVIRONMENT
    "OMP_WAIT_POLICY=passive;LD_LIBRARY_PATH=$<TARGET_FILE_DIR:droves_cuda_emulator>")
endif()
