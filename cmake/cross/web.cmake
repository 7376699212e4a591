# WebAssembly with SIMD and exceptions, and no threads. DROVES_TOOLS is a conda environment with
# Emscripten.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DROVES_LIBRARIES DROVES_TOOLS)
file(GLOB emscripten ${DROVES_TOOLS}/lib/emscripten*/cmake/Modules/Platform/Emscripten.cmake)
set(CMAKE_FIND_ROOT_PATH ${DROVES_LIBRARIES}/usr)
include(${emscripten})

# Emscripten keeps PKG_CONFIG_LIBDIR for itself.
set(ENV{PKG_CONFIG_PATH} ${DROVES_LIBRARIES}/usr/lib/pkgconfig)
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_INIT "-msimd128 -fwasm-exceptions -sSUPPORT_LONGJMP=wasm")
endforeach()
