# Embeds in the library TARGET what every report carries, and the files that commands print.
function(droves_embed_assets TARGET)
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(script ${PROJECT_SOURCE_DIR}/packaging/completion/droves)
  set(symbols kPageStyle kPageScript kChartLibrary kBashScript kZshScript kFishScript)
  set(files ${folder}/report/page.css ${folder}/report/page.js ${DROVES_CHART_JS} ${script}.bash
    ${script}.zsh ${script}.fish)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  # As arrays of bytes: MSVC limits the length of a string literal.
  foreach(symbol file IN ZIP_LISTS symbols files)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    string(APPEND ASSET_TEXTS "constexpr char ${symbol}Bytes[] = {${bytes}};\n")
    string(APPEND ASSET_VIEWS
      "const std::string_view ${symbol} = {${symbol}Bytes, sizeof ${symbol}Bytes};\n")
  endforeach()
  configure_file(${folder}/assets.cpp.in assets.cpp @ONLY)
  target_sources(${TARGET} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
endfunction()
