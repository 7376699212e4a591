# Linux on 64-bit Arm, with Debian's packages for it unpacked in DROVES_LIBRARIES.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(triple aarch64-linux-gnu)
include(${CMAKE_CURRENT_LIST_DIR}/Common.cmake)

set(ENV{PKG_CONFIG_LIBDIR} ${DROVES_LIBRARIES}/usr/lib/${triple}/pkgconfig)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${DROVES_LIBRARIES})
foreach(kind EXE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -Wl,-rpath-link,${DROVES_LIBRARIES}/usr/lib/${triple})
endforeach()
