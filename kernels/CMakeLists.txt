droves_sources(sources)
set(waiting ${CMAKE_CURRENT_SOURCE_DIR}/cpu/waiting_posix.cpp)
list(REMOVE_ITEM sources ${waiting})
list(FILTER sources EXCLUDE REGEX "/cpu/threads_[a-z]+\\.cpp$")
if(DROVES_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/cuda/without_cuda\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "/cuda/(driver|ptx)/")
endif()
add_library(droves_kernels STATIC ${sources})
target_link_libraries(droves_kernels PUBLIC droves_model PRIVATE PkgConfig::Highway)
droves_precompile(droves_kernels)

# The loops that are marked for the vectoriser need no OpenMP library.
if(NOT MSVC)
  target_compile_options(droves_kernels PRIVATE -fopenmp-simd)
endif()

# cpu/threads_own.cpp says why programs and shared libraries get their threads in different ways.
add_library(droves_threads_own OBJECT cpu/threads_own.cpp)
target_link_libraries(droves_threads_own PRIVATE droves_options)
target_link_libraries(droves_kernels PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(droves_kernels droves_threads_own)
set(uses_openmp 0)
# ThreadSanitizer cannot see how OpenMP's threads synchronise.
if(DROVES_PROGRAM AND NOT DROVES_SANITIZE_THREADS)
  set(uses_openmp $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  add_library(droves_threads_openmp OBJECT cpu/threads_openmp.cpp)
  target_link_libraries(droves_threads_openmp PRIVATE droves_options OpenMP::OpenMP_CXX)
  add_dependencies(droves_kernels droves_threads_openmp)
  target_sources(droves_kernels INTERFACE $<${uses_openmp}:$<TARGET_OBJECTS:droves_threads_openmp>>)

  # cpu/waiting_posix.cpp says why it goes into each program, and why libgomp is static.
  if(NOT WIN32)
    target_sources(droves_threads_openmp PRIVATE ${waiting})
  endif()
  if(OpenMP_gomp_LIBRARY)
    find_library(DROVES_STATIC_GOMP libgomp.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  endif()
  if(DROVES_STATIC_GOMP)
    target_link_libraries(droves_kernels PRIVATE ${DROVES_STATIC_GOMP})
  else()
    target_link_libraries(droves_kernels PRIVATE ${OpenMP_CXX_LIBRARIES})
  endif()
endif()
set(is_linked $<IN_LIST:$<TARGET_PROPERTY:TYPE>,EXECUTABLE$<SEMICOLON>SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>)
target_sources(droves_kernels INTERFACE
  $<$<AND:${is_linked},$<NOT:${uses_openmp}>>:$<TARGET_OBJECTS:droves_threads_own>>)

# A loop that Clang leaves unvectorised is slower, but gives the same result.
set_source_files_properties(cpu/simd.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

# It takes in the names of all the processor's registers.
set_source_files_properties(cpu/jit/x86.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(DROVES_HAS_CUDA)
  droves_embed_cuda(built_in_kernels cuda/kernels.cu longlong -fatbin --no-compress ${DROVES_CUDA_CODE})
  droves_embed_cuda(snippets cuda/snippets.cu char -ptx -arch=compute_75)
  configure_file(cuda/embedded.cpp.in embedded.cpp COPYONLY)
  set(made ${CMAKE_CURRENT_BINARY_DIR})
  add_library(droves_embedded_cuda STATIC
    ${made}/embedded.cpp ${made}/built_in_kernels.inc ${made}/snippets.inc)
  target_link_libraries(droves_embedded_cuda PRIVATE droves_options)
  target_link_libraries(droves_kernels PRIVATE droves_embedded_cuda fmt::fmt ${CMAKE_DL_LIBS})
  target_include_directories(droves_kernels SYSTEM PRIVATE ${DROVES_TOOLKIT_INCLUDE_DIRS})
endif()
