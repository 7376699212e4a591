# A library's precompiled header fits a program only if neither asks for its own sort of PIC.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

# What the C++ tests share. Their code is not worth optimising, and builds in half the time without.
file(CONFIGURE OUTPUT nothing.cpp CONTENT "")
add_library(droves_testing STATIC ${CMAKE_CURRENT_BINARY_DIR}/nothing.cpp)
target_link_libraries(droves_testing PUBLIC droves_options GTest::gmock GTest::gtest_main)
target_compile_definitions(droves_testing PUBLIC DROVES_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(droves_testing PUBLIC -O0)
target_precompile_headers(droves_testing PRIVATE <cmake/test_headers.h>)

# CI builds most GoogleTest programs only once, with the sanitizers. These test what an optimiser
# or a sanitizer could change.
option(DROVES_UNIT_TESTS "Build and run all the GoogleTest programs" ON)
set(DROVES_ALWAYS_TESTED cuda_emulator_tests capi_tests gpu_tests kernel_tests model_tests)
add_custom_target(units)

# Each folder here is one test program.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
