# The module is installed as one source file, which this joins from its parts.

include(CInterfaces.cmake)

file(GLOB headers ../c/include/haloport/c/*.h ../c/fortran.h)
file(GLOB parts *.f90 *.f90.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers} ${parts})

set(source "! Haloport ${PROJECT_VERSION} for Fortran 2018: `use haloport`, and link the C library (pkg-config haloport-c).\n\n")
haloport_fortran_interfaces(text ${headers})
string(APPEND source "${text}")
foreach(part basics errors internal comm placement grid walls field halo ports matrix redistribution)
  file(READ ${part}.f90 text)
  string(APPEND source "${text}\n")
endforeach()

# Fortran has no templates, so these parts come once for each type, and their generic names merge.
set(float32 "real(c_float)")
set(float64 "real(c_double)")
set(complex64 "complex(c_float)")
set(complex128 "complex(c_double)")
set(int32 "integer(c_int32_t)")
set(int64 "integer(c_int64_t)")
set(uses "")
macro(instantiate part elements ranks)
  file(READ ${part}.f90.in template)
  foreach(element ${elements})
    set(T "${${element}}")
    foreach(rank ${ranks})
      set(dimensions "${dimensions_${rank}}")
      string(CONFIGURE "${template}" text @ONLY)
      string(REGEX MATCH "\nmodule ([a-z0-9_]+)" _ "${text}")
      string(APPEND uses "  use ${CMAKE_MATCH_1}\n")
      string(APPEND source "${text}\n")
    endforeach()
  endforeach()
endmacro()
set(floats float32 float64 complex64 complex128)
instantiate(collectives "${floats};int32;int64" any)
instantiate(arrays "${floats};int32;int64" any)
instantiate(extremes "float32;float64;int32;int64" any)
instantiate(floats "${floats}" any)

# These may be given an expression, and gfortran takes an empty one of assumed rank for an array of unknown size.
set(colons :)
foreach(rank RANGE 1 4)
  set(dimensions_${rank} ", contiguous, dimension(${colons})")
  string(APPEND colons ", :")
endforeach()
instantiate(terms "${floats}" "0;1;2;3;4")
instantiate(pieces "${floats};int32;int64" "0;1;2")

file(READ haloport.f90.in template)
string(CONFIGURE "${template}" text @ONLY)
string(APPEND source "${text}")
file(CONFIGURE OUTPUT haloport.f90 CONTENT "${source}" @ONLY)

add_library(haloport_fortran SHARED ${CMAKE_CURRENT_BINARY_DIR}/haloport.f90)
haloport_library(haloport_fortran fortran)
target_link_libraries(haloport_fortran PUBLIC haloport_c)
if(HALOPORT_MPI)
  find_package(MPI QUIET COMPONENTS Fortran)
  if(MPI_Fortran_FOUND)
    haloport_pass_on_fortran_mpi(haloport_fortran)
  endif()
endif()
set_target_properties(haloport_fortran PROPERTIES Fortran_MODULE_DIRECTORY modules)
target_include_directories(haloport_fortran INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/modules)

# Some compilers need the modules that a module uses.
install(TARGETS haloport_fortran)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/haloport/fortran)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/haloport.f90 DESTINATION ${CMAKE_INSTALL_DATADIR}/haloport)
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_DATADIR})
haloport_pc(haloport-fortran "Haloport for ${CMAKE_Fortran_COMPILER_ID} Fortran ${CMAKE_Fortran_COMPILER_VERSION}"
            "-I\${includedir}/haloport/fortran" "-lhaloport_fortran -lhaloport_c"
            "source=\${prefix}/${to_data}/haloport/haloport.f90")

install(DIRECTORY ${PROJECT_SOURCE_DIR}/compat/selalib DESTINATION ${CMAKE_INSTALL_DATADIR}/haloport)
