droves_test(model_tests droves_model)
# These sweep millions of values, and should see the code as the back ends compile it.
droves_sources(sources)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
