find_package(fmt REQUIRED)
# toml++ is used as headers alone, so the program needs no shared library for it.
find_path(DROVES_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)

# Each file in configs/ becomes an array of bytes: MSVC limits the length of a string literal.
# Those in its folders are parts, which scenarios extend.
set(folder ${PROJECT_SOURCE_DIR}/configs)
file(GLOB_RECURSE configs CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.toml)
set(BUILT_IN_TEXTS "")
set(BUILT_IN_ENTRIES "")
set(BUILT_IN_PARTS "")
foreach(config ${configs})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${config})
  string(MAKE_C_IDENTIFIER "text_of_${config}" symbol)
  file(READ ${folder}/${config} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND BUILT_IN_TEXTS "constexpr char ${symbol}[] = {${bytes} 0};\n")
  if(config MATCHES "/")
    string(APPEND BUILT_IN_PARTS "    {\"${config}\", {${symbol}, sizeof ${symbol} - 1}},\n")
  else()
    get_filename_component(name ${config} NAME_WE)
    string(APPEND BUILT_IN_ENTRIES "    {\"${name}\", {${symbol}, sizeof ${symbol} - 1}},\n")
  endif()
endforeach()
configure_file(built_ins.cpp.in built_ins.cpp @ONLY)

droves_library(droves_scenario droves_world droves_model fmt::fmt)
# Loading takes milliseconds either way, and this builds sooner.
target_compile_options(droves_scenario PRIVATE -O1)
target_sources(droves_scenario PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp)
target_include_directories(droves_scenario SYSTEM PRIVATE ${DROVES_TOML_INCLUDE_DIR})
