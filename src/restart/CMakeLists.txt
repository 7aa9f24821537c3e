target_sources(
  haloport_objects
  PRIVATE file.cpp
          file_call.cpp
          read.cpp
          read_fields.cpp
          replacement.cpp
          series.cpp
          series_file.cpp
          series_layout.cpp
          series_write.cpp
          slabs.cpp
          store.cpp
          update.cpp
          write.cpp
          write_fields.cpp
          xdmf.cpp)
target_compile_definitions(haloport_objects PRIVATE HALOPORT_HDF5_MODULE="libhaloport_hdf5${CMAKE_SHARED_LIBRARY_SUFFIX}")

if(NOT HALOPORT_HDF5)
  return()
endif()

# Only this library links HDF5, and the first call on a file loads it.
add_library(haloport_hdf5 SHARED hdf5/contents.cpp hdf5/driver.cpp hdf5/editor.cpp hdf5/reader.cpp hdf5/store.cpp
                                 hdf5/types.cpp)
haloport_library(haloport_hdf5 hdf5 haloport_hdf5_store ${haloport_cxx_symbols})
set_target_properties(haloport_hdf5 PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:haloport>)
target_include_directories(haloport_hdf5 PRIVATE ..)
target_link_libraries(haloport_hdf5 PUBLIC haloport PRIVATE MatchingHDF5::hdf5)
install(TARGETS haloport_hdf5 EXPORT haloport-CXX)
haloport_pc(haloport-hdf5 "Output and restart of Haloport's fields" "${pc_mpi_cflags}" "-lhaloport_hdf5 -lhaloport ${pc_mpi_libs}")
