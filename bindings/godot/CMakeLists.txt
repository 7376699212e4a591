# Makes godot/addons/droves/ in the build folder: the addon, with this platform's library in bin/.
set(addon ${PROJECT_BINARY_DIR}/godot/addons/droves)
droves_sources(sources)
add_library(droves_godot MODULE ${sources})
target_include_directories(droves_godot SYSTEM PRIVATE ${DROVES_GODOT_HEADERS})
target_link_libraries(droves_godot PRIVATE droves_capi)
droves_skip_highway_start_up(droves_godot)
# The generator expression keeps a generator with several configurations from adding a folder.
set_target_properties(droves_godot PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<1:${addon}/bin>)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(droves_godot PRIVATE LINKER:--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
endif()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/addon addon/*)
foreach(file ${files})
  set(from ${CMAKE_CURRENT_SOURCE_DIR}/addon/${file})
  add_custom_command(OUTPUT ${addon}/${file} DEPENDS ${from}
    COMMAND ${CMAKE_COMMAND} -E copy ${from} ${addon}/${file})
  target_sources(droves_godot PRIVATE ${addon}/${file})
endforeach()
