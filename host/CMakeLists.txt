add_subdirectory(scenario)
add_subdirectory(sim)
add_subdirectory(cli)
