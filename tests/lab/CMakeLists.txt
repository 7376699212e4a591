find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

droves_test(lab_tests droves_lab droves_inspect)

set(suites test compare sweep search incidents resuming report)
if(TARGET droves-mpi)
  list(APPEND suites ranks)
endif()
foreach(suite ${suites})
  add_test(NAME lab_${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(lab_${suite} PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
if(TARGET droves-mpi)
  # Open MPI keeps some memory to the end, which is no leak of ours.
  set_property(TEST lab_ranks APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
endif()
