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

set(in_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
set(in_guest $<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>)
# cpu/waiting_posix.cpp says why it goes into each program, and why libgomp is static.
if(NOT WIN32)
  add_library(droves_waiting OBJECT ${waiting})
  target_sources(droves_kernels INTERFACE $<${in_program}:$<TARGET_OBJECTS:droves_waiting>>)
  add_dependencies(droves_kernels droves_waiting)
endif()
# cpu/threads.h says why programs and shared libraries get their threads in different ways.
foreach(way openmp own)
  add_library(droves_threads_${way} OBJECT cpu/threads_${way}.cpp)
  target_link_libraries(droves_threads_${way} PRIVATE droves_options)
endforeach()
target_link_libraries(droves_threads_openmp PRIVATE OpenMP::OpenMP_CXX)
target_sources(droves_kernels INTERFACE
  $<${in_program}:$<TARGET_OBJECTS:droves_threads_openmp>>
  $<${in_guest}:$<TARGET_OBJECTS:droves_threads_own>>)
add_dependencies(droves_kernels droves_threads_openmp droves_threads_own)
if(OpenMP_gomp_LIBRARY)
  find_library(DROVES_STATIC_GOMP libgomp.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
endif()
if(DROVES_STATIC_GOMP)
  target_compile_options(droves_kernels PRIVATE ${OpenMP_CXX_FLAGS})
  target_link_libraries(droves_kernels PRIVATE ${DROVES_STATIC_GOMP} Threads::Threads ${CMAKE_DL_LIBS})
else()
  target_link_libraries(droves_kernels PRIVATE OpenMP::OpenMP_CXX)
endif()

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
