add_executable(heat_fortran heat.f90)
target_link_libraries(heat_fortran PRIVATE haloport::fortran)
add_executable(ocean ocean.f90)
target_link_libraries(ocean PRIVATE haloport::fortran)
