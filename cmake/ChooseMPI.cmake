# Finds the MPI to build with, and its family.

include(${CMAKE_CURRENT_LIST_DIR}/MPIFamily.cmake)

# pip takes no options, so there MPICC chooses, as it does for mpi4py, and a missing MPI is no error.
if(SKBUILD AND NOT "$ENV{MPICC}" STREQUAL "")
  find_program(MPI_CXX_COMPILER NAMES "$ENV{MPICC}")
  if(NOT MPI_CXX_COMPILER)
    message(FATAL_ERROR "MPICC is \"$ENV{MPICC}\", which is no program. Set it to an MPI's C compiler, such as mpicc.")
  endif()
elseif(SKBUILD)
  set(mpi_is_optional ON)
endif()

if(HALOPORT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 COMPONENTS CXX)
  if(NOT MPI_FOUND AND mpi_is_optional)
    message(WARNING "No MPI was found, so Haloport is built for one rank. For more, set MPICC and install it again.")
    set(HALOPORT_MPI OFF)
  elseif(NOT MPI_FOUND)
    message(FATAL_ERROR "No MPI 3.1 or later was found. Install or load one, name its compiler with "
                        "-DMPI_CXX_COMPILER=..., or build for one rank with -DHALOPORT_MPI=OFF.")
  endif()
endif()

if(HALOPORT_MPI)
  haloport_is_open_mpi(HALOPORT_OPEN_MPI CXX)
  haloport_report("MPI" "${MPI_CXX_COMPILER}")
  # The same MPI's compilers for the other languages lie beside it: mpicxx.mpich has mpicc.mpich.
  foreach(language_and_name C:mpicc Fortran:mpifort)
    string(REPLACE ":" ";" language_and_name ${language_and_name})
    list(POP_FRONT language_and_name language name)
    string(REGEX REPLACE "mpi(cxx|c\\+\\+|CC|cc)([^/]*)$" "${name}\\2" sibling "${MPI_CXX_COMPILER}")
    if(NOT MPI_${language}_COMPILER AND sibling MATCHES ${name} AND EXISTS "${sibling}")
      set(MPI_${language}_COMPILER ${sibling} CACHE FILEPATH "MPI compiler for ${language}")
    endif()
  endforeach()
else()
  haloport_report("MPI" "off: every program runs as one rank")
endif()
