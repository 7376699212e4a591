find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(page frontier lives natural_selection tutorial)
  add_test(NAME docs_${page} COMMAND Python3::Interpreter -B -m unittest test_${page}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(docs_${page} PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts/studies")
endforeach()
