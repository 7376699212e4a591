droves_library(droves_terrain droves_platform PNG::PNG)
target_link_libraries(droves_terrain PRIVATE PkgConfig::Highway)
# At -O2, GCC leaves a loop scalar unless it knows the number of its turns.
target_compile_options(droves_terrain PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
