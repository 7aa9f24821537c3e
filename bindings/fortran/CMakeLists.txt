# haloport.f90 is generated from the parts beside it and from the C headers, and is installed as it is.

include(${PROJECT_SOURCE_DIR}/cmake/FortranFlags.cmake)

add_library(haloport_fortran SHARED haloport.f90)
haloport_library(haloport_fortran fortran)
target_link_libraries(haloport_fortran PUBLIC haloport_c)
# Users compile the source with their own flags, which may include -fno-realloc-lhs.
target_compile_options(haloport_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-Wrealloc-lhs-all>)
haloport_set_fortran_flags()
if(HALOPORT_MPI)
  find_package(MPI QUIET COMPONENTS Fortran)
  if(MPI_Fortran_FOUND)
    haloport_is_open_mpi(fortran_is_open_mpi Fortran)
  endif()
  # Where our MPI has no Fortran, what is found may be another MPI's.
  if(MPI_Fortran_FOUND AND fortran_is_open_mpi STREQUAL HALOPORT_OPEN_MPI)
    haloport_pass_on_fortran_mpi(haloport_fortran)
  else()
    set(MPI_Fortran_COMPILER "" PARENT_SCOPE)
  endif()
endif()
set_target_properties(haloport_fortran PROPERTIES Fortran_MODULE_DIRECTORY modules)
target_include_directories(haloport_fortran INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/modules)

# Some compilers need the modules that a module uses.
install(TARGETS haloport_fortran)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/haloport/fortran)
install(FILES haloport.f90 DESTINATION ${CMAKE_INSTALL_DATADIR}/haloport)
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_DATADIR})
haloport_pc(haloport-fortran "Haloport for ${CMAKE_Fortran_COMPILER_ID} Fortran ${CMAKE_Fortran_COMPILER_VERSION}"
            "-I\${includedir}/haloport/fortran" "-lhaloport_fortran -lhaloport_c"
            "source=\${prefix}/${to_data}/haloport/haloport.f90")

install(DIRECTORY ${PROJECT_SOURCE_DIR}/compat/selalib DESTINATION ${CMAKE_INSTALL_DATADIR}/haloport)
