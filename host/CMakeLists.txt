add_subdirectory(scenario)
add_subdirectory(sim)
add_subdirectory(studio)
add_subdirectory(cli)
