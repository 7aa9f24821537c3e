# Usage: cmake -DDECLARATION=... -DHEADER=scratch.h -P c_interfaces.cmake   Prints Fortran's interface to one C function.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/../../../bindings/fortran/CInterfaces.cmake)
file(WRITE ${HEADER} "HALOPORT_C_API ${DECLARATION};\n")
haloport_fortran_interfaces(text ${HEADER})
message("${text}")
