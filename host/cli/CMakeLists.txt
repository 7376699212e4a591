find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

droves_sources(sources)
add_executable(droves ${sources})
target_link_libraries(droves PRIVATE droves_sim CLI11::CLI11 nlohmann_json::nlohmann_json)
# Parsing flags takes no time, and CLI11 builds in half the time when it is not optimised.
set_source_files_properties(arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS DROVES_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS -O0)
