droves_library(droves_studio droves_sim Threads::Threads)
