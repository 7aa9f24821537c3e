cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C Fortran)

string(APPEND CMAKE_Fortran_FLAGS " -fno-realloc-lhs -freal-4-real-8 -fno-automatic -Wconversion -Werror")
find_package(haloport REQUIRED)
if(MPI_Fortran_FOUND)
  message(FATAL_ERROR "This test needs an MPI without Fortran")
endif()

add_executable(flags flags.f90)
target_link_libraries(flags PRIVATE haloport::fortran)
target_compile_options(flags PRIVATE $<$<COMPILE_LANGUAGE:Fortran>:-fdefault-integer-8>)
