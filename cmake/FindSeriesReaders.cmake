# A Python with the packages that read a series, as SeriesReaders_PYTHON.

foreach(python ${Python_EXECUTABLE} python3)
  if(NOT SeriesReaders_PYTHON)
    execute_process(COMMAND ${python} -c "import h5netcdf, h5py, vtkmodules, xarray, sys; print(sys.executable)"
                    OUTPUT_VARIABLE SeriesReaders_PYTHON OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(SeriesReaders REQUIRED_VARS SeriesReaders_PYTHON)
