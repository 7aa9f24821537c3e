# The MPIs fall into two families whose handles differ: Open MPI with its offspring, and MPICH with all others.

# Sets `variable` to whether MPI::MPI_<language> is of Open MPI's.
function(haloport_is_open_mpi variable language)
  set(folder ${CMAKE_BINARY_DIR}/CMakeFiles/haloport_mpi_${language})
  if(language STREQUAL Fortran)
    set(source ${folder}/probe.f90)
    file(WRITE ${source} "implicit none\ninclude 'mpif.h'\nprint *, OMPI_MAJOR_VERSION\nend\n")
  else()
    string(TOLOWER ${language} extension)
    set(source ${folder}/probe.${extension})
    file(WRITE ${source} "#include <mpi.h>\nint main(void) { return OPEN_MPI; }\n")
  endif()
  set(CMAKE_Fortran_FLAGS "") # mpif.h is not modern Fortran
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(haloport_mpi_probe ${folder}/build ${source} LINK_LIBRARIES MPI::MPI_${language})
  set(${variable} ${haloport_mpi_probe} PARENT_SCOPE)
  unset(haloport_mpi_probe CACHE)
endfunction()

# MPI::MPI_Fortran would hand its Fortran flags to a consumer's C and C++ files too.
function(haloport_pass_on_fortran_mpi target)
  target_link_libraries(${target} INTERFACE $<LINK_ONLY:MPI::MPI_Fortran>)
  target_include_directories(${target} INTERFACE ${MPI_Fortran_INCLUDE_DIRS})
  target_compile_options(${target} INTERFACE "$<$<COMPILE_LANGUAGE:Fortran>:${MPI_Fortran_COMPILE_OPTIONS}>")
endfunction()
