# The installed package. Every path in it is relative, so it can be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/haloport)

install(TARGETS haloport EXPORT haloport-targets)
install(DIRECTORY include/haloport TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
install(FILES ${PROJECT_BINARY_DIR}/include/haloport/config.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/haloport)
install(FILES LICENSE TYPE DOC)

install(EXPORT haloport-targets NAMESPACE haloport:: DESTINATION ${package_dir})
configure_package_config_file(cmake/haloport-config.cmake.in haloport-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(haloport-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/haloport-config.cmake ${PROJECT_BINARY_DIR}/haloport-config-version.cmake
        DESTINATION ${package_dir})

set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
file(RELATIVE_PATH pc_to_prefix ${pc_dir} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
set(pc_cflags "")
set(pc_libs "")
if(HALOPORT_MPI)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
  list(JOIN mpi_includes " " pc_cflags)
  string(APPEND pc_cflags " -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX")
  list(JOIN MPI_CXX_LIBRARIES " " pc_libs)
  string(PREPEND pc_libs "${MPI_CXX_LINK_FLAGS} ")
endif()
configure_file(cmake/haloport.pc.in haloport.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/haloport.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(HALOPORT_HDF5)
  install(TARGETS haloport_hdf5 EXPORT haloport-targets)
  configure_file(cmake/haloport-hdf5.pc.in haloport-hdf5.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/haloport-hdf5.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
