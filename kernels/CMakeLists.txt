find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Highway REQUIRED IMPORTED_TARGET libhwy)

droves_library(droves_kernels droves_model)
target_link_libraries(droves_kernels PRIVATE OpenMP::OpenMP_CXX PkgConfig::Highway)

# cuda-on-host takes Thrust from the CUDA Toolkit if there is one, else from the system.
find_path(DROVES_THRUST_INCLUDE_DIR thrust/version.h
  HINTS ${DROVES_TOOLKIT_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
target_include_directories(droves_kernels SYSTEM PRIVATE ${DROVES_THRUST_INCLUDE_DIR})
set_source_files_properties(cuda/primitives.cpp PROPERTIES
  COMPILE_DEFINITIONS THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)

if(DROVES_HAS_CUDA)
  droves_cuda_library(droves_cuda cuda/gpu.cu cuda/primitives.cu)
  target_link_libraries(droves_kernels PRIVATE droves_cuda)
  set_source_files_properties(cuda/engines.cpp PROPERTIES COMPILE_DEFINITIONS DROVES_HAS_CUDA)
endif()
