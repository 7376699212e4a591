droves_test(world_tests droves_world)
# It walks hundreds of maps.
set_source_files_properties(generator_test.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
