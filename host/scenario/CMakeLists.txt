find_package(fmt REQUIRED)
# toml++ is used as headers alone, so the program needs no shared library for it.
find_path(DROVES_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

# Each file in configs/ becomes an array of bytes: MSVC limits the length of a string literal.
file(GLOB configs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${configs})
set(BUILT_IN_TEXTS "")
set(BUILT_IN_ENTRIES "")
foreach(config ${configs})
  get_filename_component(name ${config} NAME_WE)
  string(MAKE_C_IDENTIFIER "text_of_${name}" symbol)
  file(READ ${config} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND BUILT_IN_TEXTS "constexpr char ${symbol}[] = {${bytes} 0};\n")
  string(APPEND BUILT_IN_ENTRIES "    {\"${name}\", {${symbol}, sizeof ${symbol} - 1}},\n")
endforeach()
configure_file(built_ins.cpp.in built_ins.cpp @ONLY)

droves_library(droves_scenario droves_world droves_model fmt::fmt)
# Loading takes milliseconds either way, and this builds sooner.
target_compile_options(droves_scenario PRIVATE -O1)
target_sources(droves_scenario PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp)
target_include_directories(droves_scenario SYSTEM PRIVATE ${DROVES_TOML_INCLUDE_DIR})
