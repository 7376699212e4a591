# For the `static` preset: a program that can be copied to a machine that has a GPU and none of the
# project's libraries. The C library stays shared, because CUDA loads its driver through it.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
add_link_options(-static-libstdc++ -static-libgcc -Wl,--as-needed)

# Debian has no static fmt or Highway. The first is used as headers, and the second is put beside
# the program, which looks for it there.
add_compile_definitions(FMT_HEADER_ONLY)
find_file(DROVES_SHARED_HIGHWAY libhwy.so.1 PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
if(DROVES_SHARED_HIGHWAY)
  configure_file(${DROVES_SHARED_HIGHWAY} ${PROJECT_BINARY_DIR}/libhwy.so.1 COPYONLY)
  set(CMAKE_BUILD_RPATH $ORIGIN)
endif()
