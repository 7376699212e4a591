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

# The icons are named after Unicode's list of emoji. A build without it draws nothing, so it need
# not know them.
find_file(DROVES_EMOJI_LIST emoji-test.txt PATHS /usr/share/unicode/emoji NO_CMAKE_FIND_ROOT_PATH)
set(ICON_LINES "")
if(DROVES_EMOJI_LIST)
  file(READ ${DROVES_EMOJI_LIST} emoji_list)
  # A name with a colon is that of a variant, such as a skin tone.
  string(REGEX MATCHALL "fully-qualified +# [^:\n]+\n" lines "${emoji_list}")
  foreach(line ${lines})
    string(REGEX MATCH "# ([^ ]+) E[0-9.]+ ([^\n]+)" matched "${line}")
    set(emoji ${CMAKE_MATCH_1})
    string(TOLOWER "${CMAKE_MATCH_2}" name)
    string(REPLACE "’" "" name "${name}")
    string(REPLACE "ñ" "n" name "${name}")
    string(REGEX MATCHALL "[a-z0-9]+" words "${name}")
    list(JOIN words _ name)
    string(APPEND ICON_LINES "\n    \"${name} ${emoji}\\n\"")
  endforeach()
endif()
configure_file(emoji_names.cpp.in emoji_names.cpp @ONLY)

droves_library(droves_scenario droves_terrain droves_format)
target_link_libraries(droves_scenario PRIVATE PkgConfig::pugixml PkgConfig::Zstandard ZLIB::ZLIB)
target_sources(droves_scenario PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/built_ins.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/emoji_names.cpp)
target_include_directories(droves_scenario SYSTEM PRIVATE ${DROVES_TOML_INCLUDE_DIR}
  ${DROVES_UTF8_INCLUDE_DIR})
