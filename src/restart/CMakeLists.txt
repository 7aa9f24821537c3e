if(NOT HALOPORT_HDF5)
  return()
endif()

target_sources(haloport_objects PRIVATE file.cpp file_call.cpp read.cpp replacement.cpp slabs.cpp write.cpp)

add_library(haloport_hdf5 SHARED hdf5_contents.cpp hdf5_driver.cpp hdf5_store.cpp)
haloport_library(haloport_hdf5 hdf5 ${haloport_cxx_symbols})
target_include_directories(haloport_hdf5 PRIVATE ..)
target_link_libraries(haloport_hdf5 PUBLIC haloport PRIVATE MatchingHDF5::hdf5)
install(TARGETS haloport_hdf5 EXPORT haloport-CXX)
haloport_pc(haloport-hdf5 "Output and restart of Haloport's fields" "${pc_mpi_cflags}" "-lhaloport_hdf5 -lhaloport ${pc_mpi_libs}")
