add_subdirectory(reorder)

# Bridge++ compiles these itself.
install(DIRECTORY bridge DESTINATION ${CMAKE_INSTALL_DATADIR}/haloport)
