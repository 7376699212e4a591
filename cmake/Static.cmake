# For the `static` preset: a program that can be copied to a machine that has a GPU and none of the
# project's libraries. The C library stays shared, because CUDA loads its driver through it.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
add_link_options(-static-libstdc++ -static-libgcc -Wl,--as-needed)

# Debian has no static fmt, Highway or NLopt. The first is used as headers, and the others are put
# beside the program, which looks for them there.
add_compile_definitions(FMT_HEADER_ONLY)
foreach(library libhwy.so.1 libnlopt.so.0)
  find_file(DROVES_SHARED_${library} ${library} PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  if(DROVES_SHARED_${library})
    configure_file(${DROVES_SHARED_${library}} ${PROJECT_BINARY_DIR}/${library} COPYONLY)
    set(CMAKE_BUILD_RPATH $ORIGIN)
  endif()
endforeach()
