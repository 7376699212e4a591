droves_library(droves_world droves_model PNG::PNG)
