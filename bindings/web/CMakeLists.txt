# Makes web/ in the build folder: the C library as a WebAssembly module, and its JavaScript class.
file(STRINGS ${PROJECT_SOURCE_DIR}/include/droves.h declarations REGEX "^DROVES_API ")
string(REGEX MATCHALL "droves_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "(.*)\\(" "_\\1")
list(JOIN functions , exports)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/droves.h)

add_executable(droves_web $<TARGET_OBJECTS:droves_capi_objects>)
target_link_libraries(droves_web PRIVATE droves_inspect)
target_link_options(droves_web PRIVATE --no-entry -sEXPORTED_FUNCTIONS=_malloc,_free,${exports}
  -sEXPORTED_RUNTIME_METHODS=HEAPU8,UTF8ToString,FS -sENVIRONMENT=web,worker,node
  -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=8MB)
set_target_properties(droves_web PROPERTIES OUTPUT_NAME libdroves SUFFIX .mjs
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/web)
configure_file(droves.mjs ${PROJECT_BINARY_DIR}/web/droves.mjs COPYONLY)
