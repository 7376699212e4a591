find_package(ZLIB REQUIRED)

# scripts/fuzz builds with libFuzzer.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=fuzzer")
  add_executable(fuzzer libfuzzer.cpp targets.cpp)
  target_compile_definitions(fuzzer PRIVATE DROVES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(fuzzer PRIVATE droves_verify ZLIB::ZLIB)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  return()
endif()

droves_test(fuzz_tests droves_verify ZLIB::ZLIB)
set_source_files_properties(libfuzzer.cpp PROPERTIES HEADER_FILE_ONLY ON)
