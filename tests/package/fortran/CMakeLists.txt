cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES Fortran)

find_package(haloport REQUIRED COMPONENTS Fortran)
add_executable(heat ${EXAMPLES}/fortran/heat.f90)
target_link_libraries(heat PRIVATE haloport::fortran)

# A project's own library can pass it on.
add_library(passing_on INTERFACE)
target_link_libraries(passing_on INTERFACE haloport::fortran)
install(TARGETS passing_on EXPORT consumer)
install(EXPORT consumer DESTINATION cmake)

find_package(haloport REQUIRED COMPONENTS C)
