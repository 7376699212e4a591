add_executable(library_costs EXCLUDE_FROM_ALL library_costs.cpp)
target_link_libraries(library_costs PRIVATE droves_options libdroves)
target_compile_definitions(library_costs PRIVATE DROVES_DOORS="${CMAKE_CURRENT_SOURCE_DIR}/doors.toml")

# The usual models in plain C++, for against_peers.py. They get all the speed that the compiler can
# give, so they do without droves_options, which would turn fast-math off again.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=native DROVES_HAS_MARCH_NATIVE)
if(CMAKE_CROSSCOMPILING OR MSVC OR NOT DROVES_HAS_MARCH_NATIVE)
  message(STATUS "Skipping plain_models: it needs -march=native")
else()
  droves_sources(sources)
  list(FILTER sources INCLUDE REGEX "/models/[^/]*$")
  add_executable(plain_models ${sources})
  target_include_directories(plain_models PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(plain_models PRIVATE -O3 -march=native -ffast-math ${warnings}
    $<$<BOOL:${DROVES_WERROR}>:${warnings_as_errors}>)
endif()

# The hard-coded baseline. It is built for this very processor, and needs AVX2.
include(CheckCXXSourceCompiles)
include(CMakePushCheckState)

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_FLAGS -march=native)
check_cxx_source_compiles([[
  #include <atomic>
  #if !defined(__AVX2__) || !defined(__cpp_lib_atomic_ref) || !__has_builtin(__builtin_shufflevector)
  #error
  #endif
  int main() {}
]] DROVES_CAN_BUILD_BY_HAND)
cmake_pop_check_state()

if(CMAKE_CROSSCOMPILING OR NOT DROVES_CAN_BUILD_BY_HAND)
  message(STATUS "Skipping by_hand: it needs AVX2")
  return()
endif()

droves_sources(sources)
list(FILTER sources INCLUDE REGEX "/by_hand/[^/]*$")
add_executable(by_hand ${sources})
target_link_libraries(by_hand PRIVATE droves_options OpenMP::OpenMP_CXX)
target_compile_options(by_hand PRIVATE -O3 -march=native)
