foreach(subject completion dependencies portable schema subdirectory)
  add_test(NAME packaging_${subject} COMMAND ${DROVES_PYTHON} -B -m unittest test_${subject}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(packaging_${subject} PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
