droves_sources(sources)
# All but the entry is a library, because the viewer's program reads the same command line.
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(droves_cli STATIC ${sources})
droves_precompile(droves_cli)
add_executable(droves main.cpp)
target_link_libraries(droves PRIVATE droves_cli)
droves_skip_highway_start_up(droves)
target_link_libraries(droves_cli PUBLIC droves_report droves_verify droves_courses CLI11::CLI11)
set(script ${PROJECT_SOURCE_DIR}/packaging/completion/droves)
droves_embed(droves_cli droves::cli kBashScript ${script}.bash kZshScript ${script}.zsh
  kFishScript ${script}.fish)
if(MSVC)
  target_sources(droves PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/droves.manifest)
  target_link_options(droves PRIVATE /STACK:8388608)
elseif(WIN32)
  target_sources(droves PRIVATE ${PROJECT_SOURCE_DIR}/packaging/windows/droves.rc)
  target_link_options(droves PRIVATE LINKER:--stack,8388608)  # As much as Linux gives.
endif()
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS DROVES_VERSION="${PROJECT_VERSION}")
