find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(modules scripts/studies tests/cli tests/render)
list(TRANSFORM modules PREPEND ${PROJECT_SOURCE_DIR}/)
list(JOIN modules ":" modules)

foreach(page frontier lives natural_selection pages tutorial)
  add_test(NAME docs_${page} COMMAND Python3::Interpreter -B -m unittest test_${page}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(docs_${page} PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;PYTHONPATH=${modules}")
endforeach()
# Mesa keeps some memory to the end, which is no leak of ours.
set_property(TEST docs_pages APPEND PROPERTY ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
