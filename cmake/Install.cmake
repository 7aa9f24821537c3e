# The installed package. Every path in it is relative, so it can be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/haloport)

install(TARGETS haloport EXPORT haloport-CXX)
install(DIRECTORY include/haloport TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp" PATTERN "*.h" PATTERN internal EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/include/haloport/build.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/haloport)
install(FILES LICENSE TYPE DOC)

set(components CXX)
foreach(component HDF5 C Fortran)
  string(TOUPPER ${component} part)
  if(HALOPORT_${part})
    list(APPEND components ${component})
  endif()
endforeach()
install(EXPORT haloport-CXX NAMESPACE haloport:: DESTINATION ${package_dir})
if(HALOPORT_C)
  install(EXPORT haloport-C NAMESPACE haloport:: DESTINATION ${package_dir})
endif()
if(HALOPORT_FRONTS)
  list(APPEND components Reorder)
  install(EXPORT haloport-Reorder NAMESPACE haloport:: DESTINATION ${package_dir})
endif()

configure_package_config_file(cmake/haloport-config.cmake.in haloport-config.cmake INSTALL_DESTINATION ${package_dir}
                              PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(haloport-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/haloport-config.cmake ${PROJECT_BINARY_DIR}/haloport-config-version.cmake
              cmake/FortranFlags.cmake cmake/MPIFamily.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT HALOPORT_MPI)
    set(flavour serial)
  elseif(HALOPORT_OPEN_MPI)
    set(flavour openmpi)
  else()
    set(flavour mpich)
  endif()
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME haloport-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}-${flavour})
  set(CPACK_SOURCE_IGNORE_FILES /build/ /\\.git/)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
