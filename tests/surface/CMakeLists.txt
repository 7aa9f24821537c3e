# The lists are of a build with every part, and their symbols are those of 64-bit Linux.

find_package(Python3 QUIET COMPONENTS Interpreter)
find_program(DOXYGEN_EXECUTABLE doxygen)
if(Python3_FOUND AND DOXYGEN_EXECUTABLE AND HALOPORT_FORTRAN AND HALOPORT_FRONTS AND HALOPORT_HDF5 AND HALOPORT_COMMAND)
  add_test(NAME surface.released COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/surface.py ${PROJECT_BINARY_DIR})
endif()
if(DOXYGEN_EXECUTABLE AND TARGET haloport_python)
  add_test(NAME surface.parity COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/parity.py ${PROJECT_BINARY_DIR})
endif()

# Files that a release could have written.
if(HALOPORT_COMMAND)
  set(read COMMAND $<TARGET_FILE:haloport_command> machine --machine ${CMAKE_CURRENT_SOURCE_DIR}/released)
  add_job(surface.cluster_file_1 RANKS 1 LINES 1 "3 nodes with 14 slots" 1 "4 slots, packages of 2.2, NUMA domains of 1.1.2, under left < top"
          1 "not fill the slots in order" ${read}/cluster.machine)
  add_job(surface.torus_file_1 RANKS 1 LINES 1 "2x2x3 torus, wrapping .true, true, false., of 12 nodes with 22 slots"
          1 "not fill the slots in order" ${read}/torus.machine)
endif()
