# The real `cuda` back end, with its PTX run by the emulated driver of ../cuda_emulator/.
if(NOT TARGET droves_cuda_emulator)
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(emulated "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:droves_cuda_emulator>;OMP_WAIT_POLICY=passive")

droves_test(gpu_tests droves_verify libdroves ${CMAKE_DL_LIBS})
add_dependencies(gpu_tests droves_cuda_emulator)
target_include_directories(gpu_tests SYSTEM PRIVATE ${DROVES_TOOLKIT_INCLUDE_DIRS})
set_tests_properties(gpu_tests PROPERTIES ENVIRONMENT "${emulated}" COST 1000)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  string(REPLACE "test_" "gpu_" test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT
    "${emulated};DROVES=$<TARGET_FILE:droves>;PTXAS=${DROVES_TOOLKIT_BIN}/ptxas;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
