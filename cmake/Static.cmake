# For the `static` preset: programs that can be copied to a machine that has glibc 2.35 and none of
# the project's libraries. The C library stays shared, because the GPU's driver is loaded through it.
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .so)
add_link_options(-static-libstdc++ -static-libgcc -Wl,--as-needed)

# Debian has no static fmt, Highway or NLopt. The first is used as headers, and the others are put
# beside the programs.
add_compile_definitions(FMT_HEADER_ONLY)
foreach(library libhwy.so.1 libnlopt.so.0)
  find_file(DROVES_SHARED_${library} ${library} PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  if(DROVES_SHARED_${library})
    configure_file(${DROVES_SHARED_${library}} ${PROJECT_BINARY_DIR}/${library} COPYONLY)
  endif()
endforeach()

# Unlike a RUNPATH, an RPATH also finds the libraries that other libraries need.
add_link_options(-Wl,--disable-new-dtags)

# This runs at the end of the top CMakeLists.txt, once the programs exist.
function(droves_finish_static_programs)
  add_library(droves_static_support OBJECT ${PROJECT_SOURCE_DIR}/cmake/static_support.cpp)
  target_link_libraries(droves_static_support PRIVATE droves_options)
  foreach(program ${DROVES_PROGRAMS})
    target_link_libraries(${program} PRIVATE droves_static_support)
  endforeach()
  # CMake pads a build's own RPATH with empty entries, which would search the current folder.
  set_target_properties(${DROVES_PROGRAMS} PROPERTIES
    INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
endfunction()
cmake_language(DEFER CALL droves_finish_static_programs)
