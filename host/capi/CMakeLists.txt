# libdroves is the shared library that users get. droves_capi is the same code, to be linked into
# another module of this project.
droves_sources(sources)
add_library(droves_capi_objects OBJECT ${sources})
droves_precompile(droves_capi_objects)
target_link_libraries(droves_capi_objects PUBLIC droves_inspect)
target_include_directories(droves_capi_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(droves_capi_objects PRIVATE
  DROVES_EXPORTS DROVES_VERSION="${PROJECT_VERSION}")

add_library(droves_capi STATIC)
target_link_libraries(droves_capi PUBLIC droves_capi_objects)
target_compile_definitions(droves_capi INTERFACE DROVES_STATIC)

if(EMSCRIPTEN)
  # It has no shared libraries.
  add_library(droves::droves ALIAS droves_capi)
  return()
endif()

add_library(libdroves SHARED)
add_library(droves::droves ALIAS libdroves)
target_link_libraries(libdroves PRIVATE droves_capi_objects)
droves_skip_highway_start_up(libdroves)
target_include_directories(libdroves INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# The interface only grows, so its version stays.
set_target_properties(libdroves PROPERTIES OUTPUT_NAME droves EXPORT_NAME droves SOVERSION 1
  PDB_NAME libdroves LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(WIN32)
  set_target_properties(libdroves PROPERTIES PREFIX "")
elseif(APPLE)
  target_link_options(libdroves PRIVATE LINKER:-exported_symbol,_droves_*)
else()
  # The standard library's templates would be exported too, and could be confused with the game's.
  target_link_options(libdroves PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed)
endif()
