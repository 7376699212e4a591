droves_library(droves_session droves_inspect Threads::Threads)
