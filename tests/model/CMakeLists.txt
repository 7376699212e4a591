droves_test(model_tests droves_model)
# These sweep millions of values, and should see the code as the back ends compile it.
target_compile_options(model_tests PRIVATE -O2)
