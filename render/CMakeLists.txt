set(modules glfw3>=3.3 imgui>=1.86 stb harfbuzz>=2.1)
if(WIN32)
  # A relative path leads from the program's own folder.
  set(DROVES_FONT_FOLDER fonts)
  set(DROVES_ICON_FONT fonts/NotoColorEmoji.ttf)
else()
  list(APPEND modules egl)
  find_path(DROVES_FONT_FOLDER Roboto-Regular.ttf
    PATHS /usr/share/fonts/truetype/roboto/unhinted/RobotoTTF)
  find_file(DROVES_ICON_FONT NotoColorEmoji.ttf PATHS /usr/share/fonts/truetype/noto)
endif()
pkg_check_modules(Graphics QUIET IMPORTED_TARGET ${modules})
find_program(DROVES_GLAD glad)
if(NOT Graphics_FOUND OR NOT DROVES_GLAD OR NOT DROVES_EMOJI_LIST)
  message(STATUS "The viewer is left out: it needs GLFW 3.3, EGL, Dear ImGui 1.86, stb, GLAD 2, "
    "HarfBuzz and Unicode's emoji-test.txt")
  return()
endif()

# Generated while configuring, so that the lint finds the header in a folder that was never built.
set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
if(NOT EXISTS ${glad}/src/gl.c)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${DROVES_GLAD} --quiet --reproducible
    --api gl:core=3.3 --extensions "" --out-path ${glad} c)
endif()
set_source_files_properties(${glad}/src/gl.c PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -w)

droves_sources(sources)
list(FILTER sources EXCLUDE REGEX "/render/session/")
add_executable(droves-viewer ${sources} ${glad}/src/gl.c)
target_include_directories(droves-viewer SYSTEM PRIVATE ${glad}/include)
target_compile_definitions(droves-viewer PRIVATE
  GLFW_INCLUDE_NONE EGL_NO_X11 DROVES_FONT_FOLDER="${DROVES_FONT_FOLDER}"
  DROVES_ICON_FONT="${DROVES_ICON_FONT}")
target_link_libraries(droves-viewer PRIVATE
  droves_cli droves_session PkgConfig::Graphics ${CMAKE_DL_LIBS})
droves_precompile(droves-viewer)
droves_program(droves-viewer)
