# The emulator's own tests. Their kernels are compiled to PTX text and to a fatbin.
set(source ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)
set(nvcc ${DROVES_NVCC} ${DROVES_NVCC_FLAGS} -arch=compute_75 -I${PROJECT_SOURCE_DIR} ${source})
add_custom_command(OUTPUT kernels.ptx kernels.fatbin
  COMMAND ${nvcc} -ptx -o kernels.ptx
  COMMAND ${nvcc} -fatbin --no-compress -o kernels.fatbin
  DEPENDS ${source} mixture.h VERBATIM)
add_custom_target(cuda_emulator_kernels DEPENDS kernels.ptx kernels.fatbin)

droves_test(cuda_emulator_tests droves_cuda_emulator)
add_dependencies(cuda_emulator_tests cuda_emulator_kernels)
set_property(SOURCE fixture.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS DROVES_KERNELS="${CMAKE_CURRENT_BINARY_DIR}/kernels")
# An RPATH comes before LD_LIBRARY_PATH, which may name a real driver.
target_link_options(cuda_emulator_tests PRIVATE LINKER:--disable-new-dtags)
