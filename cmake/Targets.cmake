# What every target of the project shares.

# The same bits everywhere: no fast-math, whatever a parent project uses, and no fused multiply-add.
# The last two flags change no value; without them sqrt and floor do not vectorise.
set(DROVES_EXACT_FLAGS -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math)
set(exceptions -fexceptions)  # Many games are built without them. None leaves the library.
set(warnings -Wall -Wextra -Wshadow -Werror=switch)
set(warnings_as_errors -Werror)
if(MSVC)
  set(DROVES_EXACT_FLAGS /fp:precise)  # It has fused nothing since Visual Studio 2022.
  set(exceptions /EHsc)
  set(warnings /W3 /we4062)
  set(warnings_as_errors /WX)
elseif(EMSCRIPTEN)
  set(exceptions -fwasm-exceptions)
endif()

add_library(droves_options INTERFACE)
target_include_directories(droves_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(droves_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${DROVES_EXACT_FLAGS};${exceptions};${warnings}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${DROVES_WERROR}>>:${warnings_as_errors}>")
if(WIN32)
  target_compile_definitions(droves_options INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
if(MSVC)
  target_compile_options(droves_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:/utf-8;/bigobj>")
elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # There GCC spills AVX registers to a stack that it cannot align for them.
  target_compile_options(droves_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wa,-muse-unaligned-vector-move>")
endif()

# Sets OUT to the .cpp files in and below the current folder, less those for another system.
function(droves_sources OUT)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.cpp)
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
  endif()
  set(${OUT} ${sources} PARENT_SCOPE)
endfunction()

# Precompiling costs as much as it saves on four runs of the compiler.
function(droves_precompile NAME)
  get_target_property(sources ${NAME} SOURCES)
  list(LENGTH sources count)
  if(count GREATER 5 AND NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${NAME} PRIVATE <cmake/standard_headers.h>)
  endif()
endfunction()

# A static library of the current folder, linked to the libraries that follow NAME.
function(droves_library NAME)
  droves_sources(sources)
  add_library(${NAME} STATIC ${sources})
  target_link_libraries(${NAME} PUBLIC droves_options ${ARGN})
  droves_precompile(${NAME})
endfunction()

# For a program or a shared library that users get. cmake/highway_dispatch.cpp says why.
function(droves_skip_highway_start_up NAME)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_NAME STREQUAL Linux
      AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND DROVES_Highway_VERSION VERSION_EQUAL 1.0.3)
    if(NOT TARGET droves_highway_dispatch)
      add_library(droves_highway_dispatch OBJECT ${PROJECT_SOURCE_DIR}/cmake/highway_dispatch.cpp)
      target_link_libraries(droves_highway_dispatch PRIVATE droves_options PkgConfig::Highway)
    endif()
    target_sources(${NAME} PRIVATE $<TARGET_OBJECTS:droves_highway_dispatch>)
    target_link_options(${NAME} PRIVATE LINKER:--as-needed)
  endif()
endfunction()

# For a program that users get.
function(droves_program NAME)
  droves_skip_highway_start_up(${NAME})
  if(MSVC)
    target_sources(${NAME} PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/droves.manifest)
    target_link_options(${NAME} PRIVATE /STACK:8388608)
  elseif(WIN32)
    target_sources(${NAME} PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/droves.rc)
    target_link_options(${NAME} PRIVATE LINKER:--stack,8388608)  # As much as Linux gives.
  endif()
endfunction()

# A GoogleTest program of the current folder. CTest runs it as one test, because starting a process
# for each case would cost more than the cases do. tests/CMakeLists.txt makes `droves_testing`.
function(droves_test NAME)
  droves_sources(sources)
  add_executable(${NAME} ${sources})
  target_link_libraries(${NAME} PRIVATE droves_testing ${ARGN})
  target_precompile_headers(${NAME} REUSE_FROM droves_testing)
  set_target_properties(${NAME} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(units ${NAME})
  if(NOT DROVES_UNIT_TESTS AND NOT NAME IN_LIST DROVES_ALWAYS_TESTED)
    set_target_properties(${NAME} PROPERTIES EXCLUDE_FROM_ALL ON)
    return()
  endif()
  add_test(NAME ${NAME} COMMAND ${NAME} --gtest_brief=1)
  set_tests_properties(${NAME} PROPERTIES LABELS unit)
endfunction()
