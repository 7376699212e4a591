set(Python_EXECUTABLE ${DROVES_PYTHON})
if(SKBUILD)
  set(need REQUIRED)
else()
  set(need QUIET)
endif()
find_package(Python 3.11 ${need} COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  find_package(pybind11 2.10 ${need} CONFIG)
endif()
if(NOT pybind11_FOUND)
  message(STATUS "The Python module is left out: it needs Python 3.11, its headers and pybind11 2.10")
  return()
endif()

droves_sources(sources)
Python_add_library(droves_python MODULE WITH_SOABI ${sources})
target_link_libraries(droves_python PRIVATE droves_capi droves_report pybind11::headers)
droves_skip_highway_start_up(droves_python)
set_target_properties(droves_python PROPERTIES OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/droves)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # So that nothing in it is mixed with another module's.
  target_link_options(droves_python PRIVATE LINKER:--as-needed
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
endif()

# With these beside it, this folder of the build can go on PYTHONPATH.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} droves/*.py droves/*.pyi
  droves/py.typed)
foreach(file ${files})
  add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${file}
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${file}
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  target_sources(droves_python PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${file})
endforeach()

# What pyproject.toml asks for.
if(SKBUILD)
  add_custom_target(wheel DEPENDS droves_python ${DROVES_PROGRAMS})
  install(TARGETS droves_python DESTINATION droves COMPONENT wheel)
  install(TARGETS ${DROVES_PROGRAMS} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  droves_install_licences(${SKBUILD_METADATA_DIR}/licenses wheel)
endif()
