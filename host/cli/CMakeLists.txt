droves_sources(sources)
# All but the entry is a library, because the viewer's program reads the same command line.
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(droves_cli STATIC ${sources})
droves_precompile(droves_cli)
add_executable(droves main.cpp)
target_link_libraries(droves PRIVATE droves_cli)
target_link_libraries(droves_cli PUBLIC droves_inspect droves_verify droves_lab droves_courses
  CLI11::CLI11)
include(Assets.cmake)
droves_embed_assets(droves_cli)
if(MSVC)
  target_sources(droves PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/droves.manifest)
  target_link_options(droves PRIVATE /STACK:8388608)
elseif(WIN32)
  target_sources(droves PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/droves.rc)
  target_link_options(droves PRIVATE LINKER:--stack,8388608)  # As much as Linux gives.
endif()
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS DROVES_VERSION="${PROJECT_VERSION}")
