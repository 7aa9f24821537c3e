add_library(
  haloport_c SHARED
  blocks.cpp
  comm.cpp
  exact_sum.cpp
  field.cpp
  files.cpp
  fortran.cpp
  generated/forwarders.cpp
  grid.cpp
  halo.cpp
  index_map.cpp
  matrix.cpp
  particles.cpp
  ports.cpp
  redistribution.cpp
  status.cpp)
haloport_library(haloport_c c haloport_*)
target_include_directories(
  haloport_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                    $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# What the bindings share. Users of the C API get neither this nor C++20.
add_library(haloport_arrays OBJECT arguments.cpp array_layout.cpp dialects.cpp)
target_include_directories(haloport_arrays PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} include)
target_link_libraries(haloport_arrays PUBLIC haloport)
set_target_properties(haloport_arrays PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_link_libraries(haloport_c PRIVATE $<BUILD_INTERFACE:haloport_arrays>)
if(HALOPORT_HDF5)
  add_dependencies(haloport_c haloport_hdf5)
endif()
if(HALOPORT_MPI)
  target_link_libraries(haloport_c PUBLIC $<BUILD_INTERFACE:MPI::MPI_${mpi_language}>)
  target_compile_definitions(haloport_c PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

install(TARGETS haloport_c EXPORT haloport-C)
install(DIRECTORY include/ TYPE INCLUDE)
haloport_pc(haloport-c "Haloport for C" "${pc_mpi_cflags}" "-lhaloport_c ${pc_mpi_libs}")
