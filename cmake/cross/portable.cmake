# Linux on x86-64, for any system with glibc 2.28 or later. All else is linked in. DROVES_TOOLS is a
# conda environment with GCC and that glibc.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DROVES_TOOLS)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(triple x86_64-conda-linux-gnu)
set(compiler_folder ${DROVES_TOOLS}/bin/)
include(${CMAKE_CURRENT_LIST_DIR}/Common.cmake)

list(APPEND CMAKE_FIND_ROOT_PATH ${DROVES_TOOLS}/${triple}/sysroot)
set(ENV{PKG_CONFIG_LIBDIR} ${DROVES_LIBRARIES}/usr/lib/pkgconfig)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-static-libstdc++ -static-libgcc")
endforeach()
