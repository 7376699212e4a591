droves_sources(sources)
list(FILTER sources EXCLUDE REGEX "/host/lab/mpi/")
add_library(droves_lab STATIC ${sources})
droves_precompile(droves_lab)
target_link_libraries(droves_lab PUBLIC droves_sim PkgConfig::NLopt Threads::Threads
  ${CMAKE_DL_LIBS} PRIVATE Boost::headers)

# A module beside the program, which loads it only under mpirun.
if(DROVES_MPI)
  pkg_check_modules(OpenMpi QUIET IMPORTED_TARGET ompi-c)
endif()
if(DROVES_MPI AND OpenMpi_FOUND)
  add_library(droves-mpi MODULE mpi/open_mpi.cpp)
  target_link_libraries(droves-mpi PRIVATE droves_options PkgConfig::OpenMpi)
  target_compile_definitions(droves-mpi PRIVATE OMPI_SKIP_MPICXX)
  set_target_properties(droves-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
    CXX_VISIBILITY_PRESET default)
  add_dependencies(droves_lab droves-mpi)
else()
  message(STATUS "Building without support for mpirun, which needs DROVES_MPI and Open MPI")
endif()
