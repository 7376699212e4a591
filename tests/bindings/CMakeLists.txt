# The bindings for game engines. tests/packaging/check_installed runs the same tests on the packages.
# A library that is built with a sanitizer can be loaded only by programs that are too.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=")
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(bindings csharp)
if(TARGET droves_godot)
  list(APPEND bindings godot)
endif()
foreach(binding ${bindings})
  add_test(NAME bindings_${binding} COMMAND Python3::Interpreter -B -m unittest test_${binding}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(bindings_${binding} PROPERTIES ENVIRONMENT
    "DROVES_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/capi:${PROJECT_SOURCE_DIR}/tests/render")
endforeach()
