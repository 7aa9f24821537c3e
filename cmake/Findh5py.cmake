# A Python that imports h5py, as h5py_PYTHON. The system's package may not be seen by the first one on the path.

foreach(python ${Python_EXECUTABLE} python3 /usr/bin/python3)
  if(NOT h5py_PYTHON)
    execute_process(COMMAND ${python} -c "import h5py, sys; print(sys.executable)" OUTPUT_VARIABLE h5py_PYTHON
                    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
endforeach()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(h5py REQUIRED_VARS h5py_PYTHON)
