# The module is installed as one source file, which this joins from its parts.

include(CInterfaces.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/FortranIntegerSize.cmake)

file(GLOB headers ../c/include/haloport/c/*.h ../c/fortran.h)
file(GLOB parts *.f90 *.f90.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers} ${parts})

set(source "! Haloport ${PROJECT_VERSION} for Fortran 2018: `use haloport`, and link the C library (pkg-config haloport-c).\n\n")
haloport_fortran_interfaces(text ${headers})
string(APPEND source "${text}")
foreach(part basics errors array_arguments internal comm placement grid walls field halo ports matrix redistribution)
  file(READ ${part}.f90 text)
  string(APPEND source "${text}\n")
endforeach()

# Fortran has no templates, so these parts come once for each type, and their generic names merge.
set(float32 "real(single)")
set(float64 "real(c_double)")
set(complex64 "complex(single)")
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
# For every rank that Fortran has, a case of `select rank`, and the attributes of a dummy.
set(colons :)
set(copy_by_rank "")
foreach(rank RANGE 1 15)
  string(APPEND copy_by_rank "    rank (${rank})\n"
                             "      if (back) array = reshape(copy, shape(array))\n"
                             "      if (.not. back) copy = reshape(array, shape(copy, i8))\n"
                             "      stride = first_stride(array(${colons}))\n")
  set(dimensions_${rank} ", contiguous, dimension(${colons})")
  string(APPEND colons ", :")
endforeach()

set(floats float32 float64 complex64 complex128)
instantiate(collectives "${floats};int32;int64" any)
instantiate(arrays "${floats};int32;int64" any)
instantiate(extremes "float32;float64;int32;int64" any)
instantiate(floats "${floats}" any)

# These may be given an expression, and gfortran takes an empty one of assumed rank for an array of unknown size.
instantiate(terms "${floats}" "0;1;2;3;4")
instantiate(pieces "${floats};int32;int64" "0;1;2")

file(READ haloport.f90.in template)
string(CONFIGURE "${template}" text @ONLY)
string(APPEND source "${text}")
file(CONFIGURE OUTPUT haloport.f90 CONTENT "${source}" @ONLY)

add_library(haloport_fortran SHARED ${CMAKE_CURRENT_BINARY_DIR}/haloport.f90)
haloport_library(haloport_fortran fortran)
target_link_libraries(haloport_fortran PUBLIC haloport_c)
# Users compile the source with their own flags, which may include -fno-realloc-lhs.
target_compile_options(haloport_fortran PRIVATE "$<$<Fortran_COMPILER_ID:GNU>:-Wrealloc-lhs-all;-fautomatic>")
haloport_follow_integer_size()
if(HALOPORT_MPI)
  find_package(MPI QUIET COMPONENTS Fortran)
  if(MPI_Fortran_FOUND)
    haloport_is_open_mpi(fortran_is_open_mpi Fortran)
  endif()
  # Where our MPI has no Fortran, what is found may be another MPI's.
  if(MPI_Fortran_FOUND AND fortran_is_open_mpi STREQUAL HALOPORT_OPEN_MPI)
    haloport_pass_on_fortran_mpi(haloport_fortran)
  else()
    set(MPI_Fortran_COMPILER "" PARENT_SCOPE)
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
