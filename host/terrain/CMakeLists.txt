droves_library(droves_terrain droves_platform PNG::PNG)
