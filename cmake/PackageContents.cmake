# CPack reads this for each kind of package.
set(components program library)
if(NOT CPACK_GENERATOR STREQUAL DEB)
  list(APPEND components carried)
endif()
set(CPACK_INSTALL_CMAKE_PROJECTS "")
foreach(component ${components})
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_DROVES_BUILD} droves ${component} /)
endforeach()
