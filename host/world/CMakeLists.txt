find_package(PNG REQUIRED)

droves_library(droves_world droves_model PNG::PNG)
