if(NOT HALOPORT_HDF5)
  return()
endif()

add_executable(restart_tests restart_test.cpp ../support/ranks.cpp)
target_link_libraries(restart_tests PRIVATE haloport::hdf5 reference)
set(run COMMAND $<TARGET_FILE:restart_tests> --gtest_filter=Restart.*)
add_job(restart.alone RANKS 1 ${run})
add_job(restart.five_ranks RANKS 5 ${run})

haloport_part(HALOPORT_H5PY "tests against h5py" h5py)
if(HALOPORT_H5PY)
  launch_command(launcher 3)
  add_test(NAME restart.h5py COMMAND ${h5py_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/h5py_test.py ${launcher}
                                     $<TARGET_FILE:restart_tests>)
endif()
