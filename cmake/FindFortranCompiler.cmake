# Whether there is a Fortran compiler, for haloport_part.

include(CheckLanguage)
check_language(Fortran)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(FortranCompiler REQUIRED_VARS CMAKE_Fortran_COMPILER)
