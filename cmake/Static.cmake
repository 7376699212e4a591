# For the `static` preset: a program that needs only the C library, so that it can be copied to a
# machine that has a GPU and nothing installed. The C library stays shared, because CUDA loads its
# driver through it.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
add_link_options(-static-libstdc++ -static-libgcc -Wl,--as-needed)
# Debian has no static fmt.
add_compile_definitions(FMT_HEADER_ONLY)
