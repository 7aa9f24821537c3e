add_subdirectory(reorder)

# Bridge++ compiles these itself, against the C API.
if(HALOPORT_C)
  install(DIRECTORY bridge DESTINATION ${CMAKE_INSTALL_DATADIR}/haloport)
endif()
