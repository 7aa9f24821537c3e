# Races that nothing installed may link: against PETSc, GHEX and FFTW, and of the other languages against C++.
if(NOT HALOPORT_COMMAND OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Debian's PETSc and FFTW are built with Open MPI.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND AND HALOPORT_OPEN_MPI)
  pkg_check_modules(PETSc QUIET IMPORTED_TARGET PETSc)
endif()
if(PETSc_FOUND)
  add_executable(petsc_bench EXCLUDE_FROM_ALL petsc_bench.cpp)
  target_link_libraries(petsc_bench PRIVATE haloport_bench PkgConfig::PETSc)
endif()
if(PETSc_FOUND AND HALOPORT_METIS)
  add_executable(mesh_bench EXCLUDE_FROM_ALL mesh_bench.cpp mesh_cases.cpp)
  target_include_directories(mesh_bench SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(mesh_bench PRIVATE haloport_bench PkgConfig::PETSc ${METIS_LIBRARY})
endif()

if(HALOPORT_FFTW AND HALOPORT_EXAMPLES AND FFTW3_MPI_LIBRARY AND HALOPORT_OPEN_MPI)
  add_executable(fftw_bench EXCLUDE_FROM_ALL fftw_bench.cpp)
  target_link_libraries(fftw_bench PRIVATE haloport_bench ${FFTW3_MPI_LIBRARY} pencil_fft)
endif()

# ./dev bench ghex installs it there. Its own CMake package leaves out the libraries that it bundles.
set(ghex ${PROJECT_BINARY_DIR}/ghex/installed)
if(EXISTS ${ghex}/lib/libghex.so)
  add_executable(ghex_bench EXCLUDE_FROM_ALL ghex_bench.cpp)
  target_include_directories(ghex_bench SYSTEM PRIVATE ${ghex}/include ${ghex}/../ghex-0.9.0/ext/gridtools/include)
  list(TRANSFORM ghex APPEND /lib)
  target_link_libraries(ghex_bench PRIVATE haloport_bench ${ghex}/libghex.so ${ghex}/liboomph_mpi.so ${ghex}/liboomph_common.a
                                           ${ghex}/libhwmalloc.so)
endif()

if(HALOPORT_FORTRAN)
  add_executable(language_bench language_bench.cpp in_fortran.f90)
  target_include_directories(language_bench PRIVATE ${PROJECT_SOURCE_DIR}/bindings/c)
  target_link_libraries(language_bench PRIVATE haloport_bench haloport::fortran)
endif()
