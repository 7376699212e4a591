droves_library(droves_report droves_inspect droves_lab)
include(Embed.cmake)
droves_embed(droves_report droves::report kPageStyle ${CMAKE_CURRENT_SOURCE_DIR}/page.css
  kPageScript ${CMAKE_CURRENT_SOURCE_DIR}/page.js kChartLibrary ${DROVES_CHART_JS})
