droves_test(terrain_tests droves_terrain)
# It walks hundreds of maps.
set_source_files_properties(generator_test.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
