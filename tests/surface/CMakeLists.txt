# The lists are of a build with every part, and their symbols are those of 64-bit Linux.

find_package(Python3 QUIET COMPONENTS Interpreter)
find_program(DOXYGEN_EXECUTABLE doxygen)
if(Python3_FOUND AND DOXYGEN_EXECUTABLE AND HALOPORT_FORTRAN AND HALOPORT_FRONTS AND HALOPORT_HDF5 AND HALOPORT_COMMAND)
  add_test(NAME surface.released COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/surface.py ${PROJECT_BINARY_DIR})
endif()
