# An HDF5 that suits this build: a serial one, or one for the same MPI. Debian installs three side by side, and CMake's
# own module would take any. With MPI the parallel one is preferred, since the program may link it too.
# This gives the target MatchingHDF5::hdf5; set HDF5_ROOT to choose one.

if(NOT HALOPORT_MPI)
  set(hdf5_flavour serial)
elseif(NOT HALOPORT_OPEN_MPI)
  set(hdf5_flavour mpich)
else()
  set(hdf5_flavour openmpi)
endif()

set(hdf5_roots ${HDF5_ROOT} $ENV{HDF5_ROOT} $ENV{HDF5_DIR})
find_path(MatchingHDF5_INCLUDE_DIR H5pubconf.h HINTS ${hdf5_roots} ${MPI_CXX_INCLUDE_DIRS}
          PATH_SUFFIXES hdf5/${hdf5_flavour} hdf5/serial include)
find_library(MatchingHDF5_LIBRARY hdf5 HINTS ${hdf5_roots} PATH_SUFFIXES hdf5/${hdf5_flavour} hdf5/serial lib lib64)
# The high-level library, for dimension scales, must be the one beside it.
get_filename_component(hdf5_folder "${MatchingHDF5_LIBRARY}" DIRECTORY)
find_library(MatchingHDF5_HL_LIBRARY hdf5_hl PATHS ${hdf5_folder} NO_DEFAULT_PATH)
mark_as_advanced(MatchingHDF5_INCLUDE_DIR MatchingHDF5_LIBRARY MatchingHDF5_HL_LIBRARY)
if(MatchingHDF5_INCLUDE_DIR)
  file(STRINGS ${MatchingHDF5_INCLUDE_DIR}/H5pubconf.h hdf5_parallel REGEX "^#define H5_HAVE_PARALLEL ")
  file(STRINGS ${MatchingHDF5_INCLUDE_DIR}/H5pubconf.h hdf5_version REGEX "^#define H5_VERSION ")
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" hdf5_version "${hdf5_version}")
  if(hdf5_version VERSION_GREATER_EQUAL 1.10.5)
    set(hdf5_is_1_10_5_or_later ON)
  endif()
  if(HALOPORT_MPI OR NOT hdf5_parallel)
    set(hdf5_matches_mpi ON)
  endif()
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  MatchingHDF5 REQUIRED_VARS MatchingHDF5_LIBRARY MatchingHDF5_HL_LIBRARY MatchingHDF5_INCLUDE_DIR hdf5_matches_mpi
                             hdf5_is_1_10_5_or_later)

if(MatchingHDF5_FOUND AND NOT TARGET MatchingHDF5::hdf5)
  add_library(MatchingHDF5::hdf5 UNKNOWN IMPORTED)
  set_target_properties(MatchingHDF5::hdf5 PROPERTIES IMPORTED_LOCATION ${MatchingHDF5_LIBRARY}
                                                      INTERFACE_LINK_LIBRARIES ${MatchingHDF5_HL_LIBRARY}
                                                      INTERFACE_INCLUDE_DIRECTORIES ${MatchingHDF5_INCLUDE_DIR})
endif()
