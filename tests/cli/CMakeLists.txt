find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# AddressSanitizer reserves terabytes of addresses, so it cannot run under a limit on them.
string(REGEX MATCH "sanitize=address" sanitized "${CMAKE_CXX_FLAGS}")

# What test_writes.py loads into the program, to make its disk fail.
enable_language(C)
add_library(failing_disk MODULE failing_disk.c)
set_target_properties(failing_disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  string(REPLACE "test_" "cli_" test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;DROVES_SANITIZED=${sanitized}")
endforeach()
