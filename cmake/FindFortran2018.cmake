# Whether there is a compiler that knows enough of Fortran 2018, for haloport_part.

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  set(fortran_probe ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/fortran_2018)
  file(WRITE ${fortran_probe}/probe.f90
       "subroutine s(a)\nreal, pointer, intent(in) :: a(..)\nselect rank (a)\nrank (1)\na = 0\nend select\nend\n")
  if(CMAKE_Fortran_COMPILER MATCHES "flang-new")
    set(fortran_probe_flags -mmlir -allow-assumed-rank)
  endif()
  execute_process(COMMAND ${CMAKE_Fortran_COMPILER} ${fortran_probe_flags} -c probe.f90
                  WORKING_DIRECTORY ${fortran_probe} RESULT_VARIABLE fortran_probe_status OUTPUT_QUIET ERROR_QUIET)
  string(COMPARE EQUAL "${fortran_probe_status}" 0 knows_fortran_2018)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(Fortran2018 REQUIRED_VARS CMAKE_Fortran_COMPILER knows_fortran_2018)
