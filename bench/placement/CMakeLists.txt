# Both link the objects: one times the library's insides, and SimGrid gives each rank its own copy of a
# program's globals, but not of a shared library's.
foreach(program search_at_run_time simulated_halo)
  add_executable(${program} EXCLUDE_FROM_ALL ${program}.cpp)
  target_link_libraries(${program} PRIVATE haloport_objects)
endforeach()
