add_executable(first_halo first_halo.cpp)
target_link_libraries(first_halo PRIVATE haloport)

add_executable(heat heat/heat.cpp heat/picture.cpp)
target_link_libraries(heat PRIVATE haloport)
if(HALOPORT_MPI)
  target_sources(heat PRIVATE heat/versus_mpi.cpp)
  target_link_libraries(heat PRIVATE haloport_baselines)
else()
  target_sources(heat PRIVATE heat/without_mpi.cpp)
endif()

add_subdirectory(matrix)
