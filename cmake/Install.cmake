# Installs libdroves and its headers, for find_package(droves) and pkg-config.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/droves)
install(TARGETS libdroves EXPORT droves
  RUNTIME COMPONENT library
  LIBRARY COMPONENT library
  ARCHIVE COMPONENT library
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE COMPONENT library)
# That file includes every droves-targets-*.cmake. Under the config's own name, it would take in the
# version file too, which sets the caller's PACKAGE_VERSION.
install(EXPORT droves NAMESPACE droves:: FILE droves-targets.cmake
  DESTINATION ${config_folder} COMPONENT library)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/package/droves-config.cmake @ONLY CONTENT [[
include("${CMAKE_CURRENT_LIST_DIR}/droves-targets.cmake")
]])
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/droves-config-version.cmake
  VERSION ${PROJECT_VERSION} COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/droves-config.cmake
  ${PROJECT_BINARY_DIR}/package/droves-config-version.cmake
  DESTINATION ${config_folder} COMPONENT library)

# Its paths lead from the file itself, so that an installed folder can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR} OUTPUT_VARIABLE to_headers)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/package/droves.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${libdir}/@to_headers@

Name: droves
Description: A population simulator for games
Version: @PROJECT_VERSION@
Libs: -L${libdir} -ldroves
Cflags: -I${includedir}
]])
install(FILES ${PROJECT_BINARY_DIR}/package/droves.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/bindings/csharp
  DESTINATION ${CMAKE_INSTALL_DATADIR}/droves COMPONENT library OPTIONAL)
