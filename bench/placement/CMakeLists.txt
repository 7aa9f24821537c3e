add_executable(search_at_run_time EXCLUDE_FROM_ALL search_at_run_time.cpp)
add_executable(placed_halo EXCLUDE_FROM_ALL placed_halo.cpp)
add_executable(simulated_halo EXCLUDE_FROM_ALL placed_halo.cpp simulated_collectives.cpp)
target_link_libraries(placed_halo PRIVATE haloport)
# One times the library's insides. For the other, SimGrid gives each rank its own copy of a program's globals,
# but not of a shared library's.
target_link_libraries(search_at_run_time PRIVATE haloport_objects)
target_link_libraries(simulated_halo PRIVATE haloport_objects)

add_executable(simulated_peers EXCLUDE_FROM_ALL many_peers.cpp simulated_collectives.cpp ../mpi_halos.cpp)
target_include_directories(simulated_peers PRIVATE ..)
target_link_libraries(simulated_peers PRIVATE haloport_objects)
