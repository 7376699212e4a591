# Makes godot/ in the build folder: the sample project, with its libraries, ready to open.
set(sample ${PROJECT_BINARY_DIR}/godot)
file(MAKE_DIRECTORY ${sample})
file(GLOB files CONFIGURE_DEPENDS project/*)
foreach(file ${files})
  configure_file(${file} ${sample}/ COPYONLY)
endforeach()

add_library(droves_godot MODULE native/droves_class.cpp native/godot.cpp)
target_link_libraries(droves_godot PRIVATE droves_options libdroves)
# The generator expression keeps a generator with several configurations from adding a folder.
set_target_properties(droves_godot PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY $<1:${sample}>
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
if(WIN32)
  set(library $<TARGET_FILE:libdroves>)
else()
  set(library $<TARGET_SONAME_FILE:libdroves>)
endif()
add_custom_command(TARGET droves_godot POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy ${library} ${sample})
