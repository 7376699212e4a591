if(NOT TARGET droves-viewer)
  return()
endif()
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  string(REPLACE "test_" "render_" test ${name})
  add_test(NAME ${test} COMMAND Python3::Interpreter -B -m unittest ${name}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  # Mesa keeps some memory to the end, which is no leak of ours.
  set_tests_properties(${test} PROPERTIES ENVIRONMENT
    "DROVES=$<TARGET_FILE:droves>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli;LSAN_OPTIONS=detect_leaks=0")
endforeach()
