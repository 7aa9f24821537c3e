cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES Fortran)

find_package(haloport REQUIRED COMPONENTS Fortran)
add_executable(heat ${EXAMPLES}/fortran/heat.f90)
target_link_libraries(heat PRIVATE haloport::fortran)
