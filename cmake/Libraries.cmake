# What Haloport's shared libraries have in common.

# Usage: haloport_library(TARGET NAME [SYMBOL...])
# Makes haloport::NAME, which finds its siblings beside itself. Only symbols that match a pattern are exported, which
# keeps the standard library's templates in.
function(haloport_library target name)
  add_library(haloport::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                                             INSTALL_RPATH ${haloport_origin} INSTALL_RPATH_USE_LINK_PATH ON)
  # Libraries with a C interface keep their ABI. The symbols of C++ and Fortran may change with each minor release.
  set(abi ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  if(name MATCHES "^(c|reorder)$")
    set(abi 0)
  endif()
  # A wheel cannot hold symbolic links.
  if(NOT SKBUILD)
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${abi})
  endif()
  if(ARGN AND NOT APPLE)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${ARGN}; local: *; };\n")
    target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()

# Functions, constant member functions, and what exceptions need, of namespace haloport.
set(haloport_cxx_symbols _ZN8haloport* _ZNK8haloport* _ZT[ISV]N8haloport*)

if(APPLE)
  set(haloport_origin @loader_path)
else()
  set(haloport_origin $ORIGIN)
endif()

# Installs NAME.pc, whose paths are relative. Further arguments are lines that define variables.
function(haloport_pc name description cflags libs)
  list(JOIN ARGN "\n" variables)
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
  file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/haloport.pc.in ${PROJECT_BINARY_DIR}/${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(HALOPORT_MPI)
  list(TRANSFORM MPI_${mpi_language}_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE pc_mpi_cflags)
  list(JOIN pc_mpi_cflags " " pc_mpi_cflags)
  string(APPEND pc_mpi_cflags " -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX")
  list(JOIN MPI_${mpi_language}_LIBRARIES " " pc_mpi_libs)
  string(PREPEND pc_mpi_libs "${MPI_${mpi_language}_LINK_FLAGS} ")
endif()
