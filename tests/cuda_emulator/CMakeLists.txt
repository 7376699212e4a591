# A stand-in for the CUDA driver, which runs PTX on the CPU and checks it. A test chooses it by
# putting cuda-emulator/ in LD_LIBRARY_PATH.
if(NOT DROVES_HAS_CUDA OR WIN32)
  return()
endif()


file(GLOB sources CONFIGURE_DEPENDS card/*.cpp driver/*.cpp instructions/*.cpp ptx/*.cpp)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(droves_cuda_emulator SHARED ${sources})
target_include_directories(droves_cuda_emulator SYSTEM PUBLIC ${DROVES_TOOLKIT_INCLUDE_DIRS})
target_link_libraries(droves_cuda_emulator
  PRIVATE droves_options fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Whole simulations run on it, so it is optimised and free of sanitizers in every build.
target_compile_options(droves_cuda_emulator PRIVATE -O2 -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(droves_cuda_emulator PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete)
set_target_properties(droves_cuda_emulator PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 POSITION_INDEPENDENT_CODE ON LINK_DEPENDS ${exports}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cuda-emulator)

add_subdirectory(tests)
