if(NOT HALOPORT_HDF5)
  return()
endif()

target_sources(haloport_objects PRIVATE datasets.cpp replacement.cpp)

add_library(haloport_hdf5 SHARED hdf5_store.cpp)
add_library(haloport::hdf5 ALIAS haloport_hdf5)
target_include_directories(haloport_hdf5 PRIVATE ..)
target_link_libraries(haloport_hdf5 PUBLIC haloport PRIVATE MatchingHDF5::hdf5)
set_target_properties(
  haloport_hdf5
  PROPERTIES EXPORT_NAME hdf5 VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
             CXX_VISIBILITY_PRESET hidden INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
