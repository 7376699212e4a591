# 64-bit Windows, with MinGW. All is linked in, so the program and the DLL each stand alone.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(triple x86_64-w64-mingw32)
set(flavour -posix)  # The other has no std::thread.
include(${CMAKE_CURRENT_LIST_DIR}/Common.cmake)

set(CMAKE_RC_COMPILER ${triple}-windres)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libgomp.a
  OUTPUT_VARIABLE static_gomp OUTPUT_STRIP_TRAILING_WHITESPACE)
set(OpenMP_gomp_LIBRARY ${static_gomp} CACHE FILEPATH "" FORCE)
set(ENV{PKG_CONFIG_LIBDIR} ${DROVES_LIBRARIES}/usr/lib/pkgconfig)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -static)
endforeach()
