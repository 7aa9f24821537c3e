# The physics examples, against values that the tests derive from theory.

if(NOT HALOPORT_EXAMPLES)
  return()
endif()

# These start without a launcher, since Open MPI's takes seconds to end a job that has failed.
function(add_refusal name pattern program)
  add_test(NAME example.${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh fails 1 ${pattern} --
                                        $<TARGET_FILE:${program}> ${ARGN})
endfunction()
add_refusal(plasma_refuses_unknown_option "did not expect \"--cell=8\"" plasma --cell=8)
add_refusal(qcd_refuses_odd_extent "time is \"7\". give an even number" qcd --time=7)
if(NOT HALOPORT_HDF5)
  add_refusal(plasma_restart_needs_hdf5 "need HDF5" plasma --save=state.h5)
endif()

haloport_part(HALOPORT_PHYSICS_TESTS "tests of the physics examples" Python3)
if(NOT HALOPORT_PHYSICS_TESTS)
  return()
endif()

function(add_physics_test name program suite)
  launch_command(launcher @)
  add_test(NAME example.${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${program}_test.py
                                        $<TARGET_FILE:${program}> $<IF:$<BOOL:${HALOPORT_MPI}>,8,1> ${launcher} -- ${suite})
  set_tests_properties(example.${name} PROPERTIES PROCESSORS 8 TIMEOUT 600)
endfunction()
add_physics_test(plasma plasma Plasma)
add_physics_test(qcd qcd Qcd)
add_physics_test(cavity cavity Cavity)
add_physics_test(bell bell Bell)
add_physics_test(melt melt Melt)
if(HALOPORT_METIS)
  add_physics_test(fem fem Fem)
endif()
if(HALOPORT_HDF5)
  add_physics_test(plasma_restart plasma Restart)
endif()
