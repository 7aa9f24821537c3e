# add_job(NAME RANKS n [FAILS] [ENV var=value...] [LINES count pattern...] COMMAND program args...)
# A test that runs a program on n ranks, however few cores there are, and checks its status and output.

set(launch_flags "")
set(launch_environment --unset=HALOPORT_TRANSPORT --unset=HALOPORT_MACHINE --unset=HALOPORT_SHUFFLE
                       HALOPORT_TIMEOUT=120)
if(HALOPORT_MPI)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  if(launcher MATCHES "Open MPI|OpenRTE")
    set(launcher_is_open_mpi ON)
    set(launch_flags --oversubscribe --bind-to none --mca mpi_yield_when_idle 1)
    list(APPEND launch_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  elseif(launcher MATCHES "HYDRA")
    add_library(yield_when_idle MODULE ${CMAKE_CURRENT_LIST_DIR}/yield_when_idle.cpp)
    target_link_libraries(yield_when_idle PRIVATE ${CMAKE_DL_LIBS})
    set(launch_flags -genv LD_PRELOAD $<TARGET_FILE:yield_when_idle>)
  endif()
endif()

# What comes before a program that is to run on this many ranks.
function(launch_command variable ranks)
  set(command ${CMAKE_COMMAND} -E env ${launch_environment} ${ARGN})
  if(HALOPORT_MPI)
    list(APPEND command ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${launch_flags} ${MPIEXEC_PREFLAGS})
  endif()
  set(${variable} ${command} PARENT_SCOPE)
endfunction()

function(add_job name)
  cmake_parse_arguments(PARSE_ARGV 1 job "FAILS" "RANKS" "ENV;LINES;COMMAND")
  if(job_RANKS GREATER 1 AND NOT HALOPORT_MPI)
    return()
  endif()
  launch_command(launcher ${job_RANKS} ${job_ENV})
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh
                                $<IF:$<BOOL:${job_FAILS}>,fails,succeeds> ${job_LINES} -- ${launcher} ${job_COMMAND})
  set_tests_properties(${name} PROPERTIES PROCESSORS ${job_RANKS} TIMEOUT 600)
endfunction()
