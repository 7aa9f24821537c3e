cmake_minimum_required(VERSION 3.21)
project(
  haloport
  VERSION 0.1.0
  DESCRIPTION "Halo exchange and ports for simulations on a process grid"
  LANGUAGES CXX)

option(HALOPORT_MPI "Talk through MPI; without it every program runs as one rank" ON)
option(HALOPORT_WERROR "Treat compiler warnings as errors" OFF)
option(HALOPORT_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(cmake/Parts.cmake)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  include(CTest)
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion
                      $<$<BOOL:${HALOPORT_WERROR}>:-Werror>)
endif()

if(HALOPORT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.1 COMPONENTS CXX)
  if(NOT MPI_FOUND)
    message(FATAL_ERROR "No MPI 3.1 or later was found. Install or load one, name its compiler with "
                        "-DMPI_CXX_COMPILER=..., or build for one rank with -DHALOPORT_MPI=OFF.")
  endif()
  haloport_report("MPI" "${MPI_CXX_COMPILER}")
else()
  haloport_report("MPI" "off: every program runs as one rank")
endif()

haloport_part(HALOPORT_HDF5 "output and restart" MatchingHDF5)
haloport_part(HALOPORT_HWLOC "NUMA detection" hwloc)
set(BLA_SIZEOF_INTEGER 4)
haloport_part(HALOPORT_BLAS "matrix products" BLAS)
add_subdirectory(src)
include(cmake/Install.cmake)

haloport_part(HALOPORT_COMMAND "the haloport command" CLI11 fmt nlohmann_json)
haloport_part(HALOPORT_OPENMP "tests and benchmarks of threads" OpenMP)
if(HALOPORT_MPI)
  add_subdirectory(bench)
endif()
if(HALOPORT_COMMAND)
  add_subdirectory(cli)
endif()

if(HALOPORT_EXAMPLES)
  add_subdirectory(examples)
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  haloport_part(HALOPORT_TESTS "tests" GTest MPFR)
  if(HALOPORT_TESTS)
    add_subdirectory(tests)
  endif()
endif()
