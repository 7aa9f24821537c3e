# Races that nothing installed may link: against PETSc, and of the other languages against C++.
if(NOT HALOPORT_COMMAND OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Debian's is built with Open MPI.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND AND HALOPORT_OPEN_MPI)
  pkg_check_modules(PETSc QUIET IMPORTED_TARGET PETSc)
endif()
if(PETSc_FOUND)
  add_executable(petsc_bench EXCLUDE_FROM_ALL petsc_bench.cpp)
  target_link_libraries(petsc_bench PRIVATE haloport_bench PkgConfig::PETSc)
endif()

if(HALOPORT_FORTRAN)
  add_executable(language_bench language_bench.cpp in_fortran.f90)
  target_include_directories(language_bench PRIVATE ${PROJECT_SOURCE_DIR}/bindings/c)
  target_link_libraries(language_bench PRIVATE haloport_bench haloport::fortran)
endif()
