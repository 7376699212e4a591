droves_library(droves_save droves_scenario droves_ref PkgConfig::Zstandard)
