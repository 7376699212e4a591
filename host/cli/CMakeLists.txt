droves_sources(sources)
# All but the entry is a library, because the viewer's program reads the same command line.
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(droves_cli STATIC ${sources})
droves_precompile(droves_cli)
add_executable(droves main.cpp)
target_link_libraries(droves PRIVATE droves_cli)
droves_program(droves)
target_link_libraries(droves_cli PUBLIC droves_report droves_verify droves_courses CLI11::CLI11)
set(script ${PROJECT_SOURCE_DIR}/packaging/completion/droves)
droves_embed(droves_cli droves::cli kBashScript ${script}.bash kZshScript ${script}.zsh
  kFishScript ${script}.fish)
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS DROVES_VERSION="${PROJECT_VERSION}")
