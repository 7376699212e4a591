droves_test(sim_tests droves_verify)
