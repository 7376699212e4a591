# Installs the programs and what goes with them, and has CPack make a .deb and a tarball.
include(GNUInstallDirs)

set(DROVES_PROGRAMS droves)
if(TARGET droves-viewer)
  list(APPEND DROVES_PROGRAMS droves-viewer)
endif()

# Those of the libraries that a package may carry or have compiled in, as Debian keeps them.
function(droves_install_licences FOLDER COMPONENT)
  foreach(package libboost-dev libcli11-dev libfast-float-dev libfmt-dev libglfw3-dev libhwy-dev libimgui-dev
      libjs-chart.js libnlopt-dev libpng-dev libstb-dev libtomlplusplus-dev libutfcpp-dev libxbyak-dev
      libpugixml-dev libxxhash-dev libzstd-dev nlohmann-json3-dev pybind11-dev zlib1g-dev
      unicode-data)
    string(REGEX REPLACE "-dev$" "" name ${package})
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${FOLDER} RENAME ${name}.txt
      COMPONENT ${COMPONENT} OPTIONAL)
  endforeach()
endfunction()

if(SKBUILD)
  return()
endif()

set(from ${PROJECT_SOURCE_DIR}/packaging)
set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS ${DROVES_PROGRAMS} COMPONENT program)
install(FILES ${from}/completion/droves.bash RENAME droves
  DESTINATION ${data}/bash-completion/completions COMPONENT program)
install(FILES ${from}/completion/droves.zsh RENAME _droves
  DESTINATION ${data}/zsh/vendor-completions COMPONENT program)
install(FILES ${from}/completion/droves.fish
  DESTINATION ${data}/fish/vendor_completions.d COMPONENT program)
# The program writes its own schema, so a cross-build installs none.
if(NOT CMAKE_CROSSCOMPILING)
  set(schema ${PROJECT_BINARY_DIR}/scenario.schema.json)
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:droves>]] schema OUTPUT_FILE [[${schema}]]
    COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES ${schema} DESTINATION ${data}/droves COMPONENT program)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC COMPONENT program)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright TYPE DOC COMPONENT program)
droves_install_licences(${CMAKE_INSTALL_DOCDIR}/licences program)

# It fits only the Open MPI that it was built with, so no package has it.
if(TARGET droves-mpi)
  install(TARGETS droves-mpi DESTINATION lib/droves COMPONENT mpi)
endif()

if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# The tarball carries the libraries that a machine is likely to lack, in lib/droves.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE up)
set_target_properties(${DROVES_PROGRAMS} PROPERTIES INSTALL_RPATH $ORIGIN/../lib/droves)
set_target_properties(libdroves PROPERTIES INSTALL_RPATH $ORIGIN/${up}/lib/droves)
install(TARGETS ${DROVES_PROGRAMS} RUNTIME_DEPENDENCY_SET needed COMPONENT carried EXCLUDE_FROM_ALL)
install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/droves COMPONENT carried EXCLUDE_FROM_ALL
  PRE_INCLUDE_REGEXES "^lib(fmt|glfw|hwy|nlopt|png|pugixml|stb|xxhash|zstd)" PRE_EXCLUDE_REGEXES .)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageContents.cmake)
set(CPACK_DROVES_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION})
set(CPACK_PACKAGE_FILE_NAME droves-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "population simulator for games")
set(CPACK_PACKAGE_CONTACT "The Droves authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It runs a scenario's agents on the CPU or a GPU, shows them live, and finds\nwhere the balance breaks. This has the command, the viewer and the C library.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-noto-color-emoji, fonts-roboto-unhinted, libgl1, libgl1-mesa-dri")
include(CPack)
