set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
set(prefix "${work}/unpacked here")

# Usage: add_step(STEP [FAILS] [LINES count pattern...] [WITH argument])   Tests that need it require its name.
function(add_step step)
  cmake_parse_arguments(PARSE_ARGV 1 step "FAILS" "WITH" "LINES")
  add_test(NAME package.${step}
           COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh $<IF:$<BOOL:${step_FAILS}>,fails,succeeds> ${step_LINES} --
                   ${CMAKE_COMMAND} -E env ${launch_environment} ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${step}
                   ${PROJECT_BINARY_DIR} ${work} ${step_WITH})
  set_tests_properties(package.${step} PROPERTIES FIXTURES_SETUP ${step} TIMEOUT 600)
  if(NOT step STREQUAL unpack)
    set_tests_properties(package.${step} PROPERTIES FIXTURES_REQUIRED unpack)
  endif()
endfunction()

if(HALOPORT_MPI)
  set(ranks 3)
else()
  set(ranks 1)
endif()

add_step(unpack)
add_step(symbols)
add_step(subdirectory)
add_step(cxx)
add_job(package.cmake RANKS ${ranks} LINES 1 "ghost 11, sum 66" COMMAND ${work}/cxx/consumer)
add_job(package.pkg_config RANKS ${ranks} LINES 1 "ghost 11, sum 66" COMMAND ${work}/pkg_config_consumer)
set_tests_properties(package.cmake package.pkg_config PROPERTIES FIXTURES_REQUIRED cxx)

if(HALOPORT_HDF5 AND HALOPORT_BLAS)
  # The columns of 0 to 8 sum to 9, 12, 15 and the rows to 3, 12, 21.
  set(right RANKS ${ranks} LINES 1 "the square sums to 486")
  add_job(package.cmake_parts ${right} COMMAND ${work}/cxx/parts ${work}/cmake.h5)
  add_job(package.pkg_config_parts ${right} COMMAND ${work}/pkg_config_parts ${work}/pkg_config.h5)
  set_tests_properties(package.cmake_parts package.pkg_config_parts PROPERTIES FIXTURES_REQUIRED cxx)
endif()

if(HALOPORT_COMMAND)
  add_job(package.command RANKS 1 LINES 1 ${PROJECT_VERSION} COMMAND ${prefix}/${CMAKE_INSTALL_BINDIR}/haloport --version)
  set_tests_properties(package.command PROPERTIES FIXTURES_REQUIRED unpack)
endif()

if(HALOPORT_C AND HALOPORT_EXAMPLES)
  add_step(c)
  add_step(unknown_component FAILS LINES 1 "has no component Ada")
  set(heats ${work}/c/heat ${work}/pkg_config_c)
  if(HALOPORT_FORTRAN)
    if(MPI_Fortran_COMPILER)
      add_step(fortran WITH ${MPI_Fortran_COMPILER})
    else()
      add_step(fortran WITH ${CMAKE_Fortran_COMPILER})
    endif()
    if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
      add_step(fortran_flags)
      add_job(package.other_kinds RANKS ${ranks} LINES 1 "right with integers of 64 bits" COMMAND ${work}/fortran_flags/flags)
      set_tests_properties(package.other_kinds PROPERTIES FIXTURES_REQUIRED fortran_flags)
    endif()
    list(APPEND heats ${work}/fortran/heat ${work}/make/heat_fortran ${work}/pkg_config_fortran)
  endif()
  launch_command(launcher ${ranks})
  add_test(NAME package.same_heat_in_every_language
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_heat.sh $<TARGET_FILE:heat> ${heats} -- ${launcher})
  set_tests_properties(package.same_heat_in_every_language PROPERTIES FIXTURES_REQUIRED "c;fortran" PROCESSORS ${ranks})
endif()

if(HALOPORT_FRONTS)
  add_step(fronts)
  add_job(package.reorder RANKS 4 ENV HALOPORT_MACHINE=torus:2x2x1 LINES 1 "rank 3 is at 1 1 0 0" COMMAND ${work}/fronts/where)
  set_tests_properties(package.reorder PROPERTIES FIXTURES_REQUIRED fronts)
endif()

if(HALOPORT_PYTHON)
  set(site_packages ${prefix}/${CMAKE_INSTALL_LIBDIR}/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
  launch_command(launcher ${ranks} PYTHONPATH=${site_packages})
  add_test(NAME package.same_heat_in_python COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_heat.sh $<TARGET_FILE:heat>
                                                    ${PROJECT_SOURCE_DIR}/examples/python/heat.py -- ${launcher})
  set_tests_properties(package.same_heat_in_python PROPERTIES FIXTURES_REQUIRED unpack PROCESSORS ${ranks}
                                                              ENVIRONMENT PYTHON=${Python_EXECUTABLE})
endif()

# Debian can have both families side by side.
if(HALOPORT_OPEN_MPI)
  set(other mpich)
else()
  set(other openmpi)
endif()
find_program(OTHER_MPICC mpicc.${other})
find_program(OTHER_MPIFORT mpifort.${other})
if(HALOPORT_MPI AND HALOPORT_C AND OTHER_MPICC)
  add_step(other_mpi_cmake FAILS LINES 1 "This Haloport was built with the MPI of" WITH ${OTHER_MPICC})
  add_step(other_mpi_header FAILS LINES + "error.*This Haloport was" WITH ${OTHER_MPICC})
  if(HALOPORT_FORTRAN AND OTHER_MPIFORT)
    add_step(other_mpi_linked LINES 1 "this program has loaded .*, but Haloport was built with" WITH ${OTHER_MPIFORT})
  endif()
endif()

# Only for the linter, which needs a compile command.
add_library(consumer_source OBJECT EXCLUDE_FROM_ALL cxx/consumer.cpp cxx/parts.cpp)
set_target_properties(consumer_source PROPERTIES UNITY_BUILD OFF)
target_link_libraries(consumer_source PRIVATE haloport)
