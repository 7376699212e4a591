find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
if(TARGET by_hand)
  add_test(NAME baseline_tests
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/same_work_test.py)
  set_tests_properties(baseline_tests PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;BY_HAND=$<TARGET_FILE:by_hand>")
endif()
if(TARGET plain_models)
  add_test(NAME plain_models_tests
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/plain_models_test.py)
  set_tests_properties(plain_models_tests PROPERTIES
    ENVIRONMENT "DROVES=$<TARGET_FILE:droves>;PLAIN_MODELS=$<TARGET_FILE:plain_models>")
endif()

# A library that is built with a sanitizer can be loaded only by programs that are too.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT CMAKE_CROSSCOMPILING
    AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize=")
  add_test(NAME breadth_tests
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/breadth_test.py)
  set_tests_properties(breadth_tests PROPERTIES ENVIRONMENT DROVES_BUILD=${PROJECT_BINARY_DIR})
endif()
