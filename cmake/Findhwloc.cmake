# hwloc ships no CMake package. This gives the target hwloc::hwloc; set hwloc_ROOT to choose an installation.

find_path(hwloc_INCLUDE_DIR hwloc/autogen/config.h)
find_library(hwloc_LIBRARY hwloc)
mark_as_advanced(hwloc_INCLUDE_DIR hwloc_LIBRARY)
if(hwloc_INCLUDE_DIR)
  file(STRINGS ${hwloc_INCLUDE_DIR}/hwloc/autogen/config.h hwloc_VERSION REGEX "^#define HWLOC_VERSION ")
  string(REGEX MATCH "[0-9.]+" hwloc_VERSION "${hwloc_VERSION}")
endif()
if(hwloc_VERSION VERSION_GREATER_EQUAL 2)
  set(hwloc_2_or_later ON)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(hwloc REQUIRED_VARS hwloc_LIBRARY hwloc_INCLUDE_DIR hwloc_2_or_later)

if(hwloc_FOUND AND NOT TARGET hwloc::hwloc)
  add_library(hwloc::hwloc UNKNOWN IMPORTED)
  set_target_properties(hwloc::hwloc PROPERTIES IMPORTED_LOCATION ${hwloc_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${hwloc_INCLUDE_DIR})
endif()
