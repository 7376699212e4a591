# Embeds what every report carries in the library TARGET.
function(droves_embed_report_assets TARGET)
  find_file(DROVES_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
    DOC "Chart.js 3, as one script")
  set(folder ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set(symbols kPageStyle kPageScript kChartLibrary)
  set(files ${folder}/page.css ${folder}/page.js ${DROVES_CHART_JS})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  foreach(symbol file IN ZIP_LISTS symbols files)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND ASSET_TEXTS "constexpr char ${symbol}Bytes[] = \"${bytes}\";\n")
    string(APPEND ASSET_VIEWS
      "const std::string_view ${symbol} = {${symbol}Bytes, sizeof ${symbol}Bytes - 1};\n")
  endforeach()
  configure_file(${folder}/assets.cpp.in report_assets.cpp @ONLY)
  target_sources(${TARGET} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.cpp)
endfunction()
