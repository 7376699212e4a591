droves_test(embed_tests libdroves)
