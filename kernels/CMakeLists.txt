find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)

droves_sources(sources)
set(waiting ${CMAKE_CURRENT_SOURCE_DIR}/omp/waiting_posix.cpp)
list(REMOVE_ITEM sources ${waiting})
list(FILTER sources EXCLUDE REGEX "/omp/threads_[a-z]+\\.cpp$")
add_library(droves_kernels STATIC ${sources})
target_link_libraries(droves_kernels PUBLIC droves_model PRIVATE PkgConfig::Highway)
droves_precompile(droves_kernels)

set(in_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
set(in_guest $<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>)
# omp/waiting_posix.cpp says why it goes into each program, and why libgomp is static.
if(NOT WIN32)
  add_library(droves_waiting OBJECT ${waiting})
  target_sources(droves_kernels INTERFACE $<${in_program}:$<TARGET_OBJECTS:droves_waiting>>)
  add_dependencies(droves_kernels droves_waiting)
endif()
# omp/threads.h says why programs and shared libraries get their threads in different ways.
foreach(way openmp own)
  add_library(droves_threads_${way} OBJECT omp/threads_${way}.cpp)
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
  find_package(Threads REQUIRED)
  target_compile_options(droves_kernels PRIVATE ${OpenMP_CXX_FLAGS})
  target_link_libraries(droves_kernels PRIVATE ${DROVES_STATIC_GOMP} Threads::Threads ${CMAKE_DL_LIBS})
else()
  target_link_libraries(droves_kernels PRIVATE OpenMP::OpenMP_CXX)
endif()

# cuda-on-host takes Thrust from the CUDA Toolkit if there is one, else from the system.
find_path(DROVES_THRUST_INCLUDE_DIR thrust/version.h
  HINTS ${DROVES_TOOLKIT_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
target_include_directories(droves_kernels SYSTEM PRIVATE ${DROVES_THRUST_INCLUDE_DIR})
# Thrust finds its system by following a null pointer to an empty class, which UBSan would report.
set_source_files_properties(cuda/primitives.cpp PROPERTIES
  COMPILE_DEFINITIONS THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP
  COMPILE_OPTIONS -fno-sanitize=null SKIP_PRECOMPILE_HEADERS ON)

# Only the code that nvcc compiles uses some members of interop.h.
set_source_files_properties(cuda/engines.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-private-field>)
# A loop that Clang leaves unvectorised is slower, but gives the same result.
set_source_files_properties(omp/simd.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)

# It takes in the names of all the processor's registers.
set_source_files_properties(omp/native/x86.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(DROVES_HAS_CUDA)
  droves_cuda_library(droves_cuda cuda/gpu.cu cuda/interop.cu cuda/primitives.cu)
  target_link_libraries(droves_kernels PRIVATE droves_cuda)
  target_link_libraries(droves_cuda PRIVATE droves_kernels)
  set_source_files_properties(cuda/engines.cpp PROPERTIES COMPILE_DEFINITIONS DROVES_HAS_CUDA)
endif()
