find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
enable_language(C)

droves_test(capi_tests libdroves)

add_executable(hash_of hash_of.c)
target_link_libraries(hash_of PRIVATE libdroves m)
set_target_properties(hash_of PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# Here only for the lint: the tests build them against an installed library.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples examples EXCLUDE_FROM_ALL)

# A library that is built with a sanitizer can be loaded only by programs that are too.
if(NOT CMAKE_CXX_FLAGS MATCHES "sanitize=")
  add_test(NAME capi_hosts COMMAND Python3::Interpreter -B -m unittest test_hosts
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set(python $<$<TARGET_EXISTS:droves_python>:${DROVES_PYTHON}>)
  set_tests_properties(capi_hosts PROPERTIES
    ENVIRONMENT "DROVES_BUILD=${PROJECT_BINARY_DIR};DROVES_PYTHON=${python}")
endif()
