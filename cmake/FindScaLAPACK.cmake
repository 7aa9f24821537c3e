# A reference for tests and benchmarks. Debian has one for each MPI, named like the MPI's programs.
string(REPLACE "." "-" scalapack_suffix "${MPI_EXECUTABLE_SUFFIX}")
find_library(ScaLAPACK_LIBRARY scalapack${scalapack_suffix})

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ScaLAPACK REQUIRED_VARS ScaLAPACK_LIBRARY)
