set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(environment PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1 OPENBLAS_NUM_THREADS=1)

# yield_when_idle looks for MPI among the global symbols, where Python does not load it.
set(python ${Python_EXECUTABLE})
if(TARGET yield_when_idle)
  string(JOIN : preloaded $<TARGET_FILE:yield_when_idle> ${MPI_CXX_LIBRARIES})
  list(PREPEND python env LD_PRELOAD=${preloaded})
endif()

# Usage: python_job(NAME RANKS SCRIPT "ARGUMENTS" [add_job's options...])
function(python_job name ranks script arguments)
  separate_arguments(arguments)
  add_job(python.${name} RANKS ${ranks} ${ARGN} ENV ${environment} COMMAND ${python} ${script} ${arguments})
endfunction()

function(find_python_module module)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; exit(not u.find_spec('${module}'))"
                  RESULT_VARIABLE missing)
  if(missing AND HALOPORT_REQUIRE_PARTS)
    message(FATAL_ERROR "Haloport: tests of Python: missing ${module}")
  elseif(missing)
    haloport_report("tests of Python with ${module}" "off (needs ${module})")
  else()
    set(has_${module} ON PARENT_SCOPE)
  endif()
endfunction()

foreach(module numpy numba mpi4py)
  find_python_module(${module})
endforeach()
if(NOT has_numpy)
  return()
endif()

if(HALOPORT_MPI)
  set(few 2)
else()
  set(few 1)
endif()

set(cases "comm_test grid_test halo_test matrix_test")
set(passed LINES 1 "[1-9][0-9]* cases passed")
python_job(alone 1 ${here}/run_cases.py "${cases} surface_test" ${passed})
python_job(two_nodes 4 ${here}/run_cases.py "${cases}" ${passed} ENV HALOPORT_MACHINE=cluster:2x2)
python_job(shared_memory 3 ${here}/run_cases.py "${cases}" ${passed})
python_job(description 1 -m haloport LINES 1 "^Haloport ${PROJECT_VERSION}" 1 "^MPI: ")
if(has_numba)
  python_job(numba ${few} ${here}/run_cases.py numba_test ${passed} ENV NUMBA_OPT=0)
endif()

set(ended 0 "went on")
python_job(exception ${few} ${here}/failing.py "haloport raise" FAILS LINES 1 "ValueError: the cause" ${ended})
python_job(exit 2 ${here}/failing.py "haloport exit" FAILS LINES ${ended} + "so the job ends")
python_job(exit_alike 2 ${here}/failing.py "haloport alike" FAILS LINES 1 "rank 0 says why" 0 MPI_ABORT)
python_job(stuck_at_exit 2 ${here}/failing.py "haloport stuck" FAILS LINES 1 "Python has not ended" ${ended})

if(NOT HALOPORT_MPI)
  python_job(under_launcher 1 ${here}/failing.py "haloport exit" FAILS LINES 1 "MPICC=.* pip install"
             ENV OMPI_COMM_WORLD_SIZE=2)
endif()
if(NOT HALOPORT_MPI OR NOT has_mpi4py)
  return()
endif()

# mpi4py's wheel has a module for each MPI. That for MPICH wants a name which Debian does not give the library.
find_library(DEBIAN_MPICH NAMES libmpich.so.12)
if(DEBIAN_MPICH)
  file(CREATE_LINK ${DEBIAN_MPICH} ${CMAKE_CURRENT_BINARY_DIR}/libmpi.so.12 SYMBOLIC)
  string(JOIN : library_path $ENV{LD_LIBRARY_PATH} ${CMAKE_CURRENT_BINARY_DIR})
  list(APPEND environment LD_LIBRARY_PATH=${library_path})
endif()
if(HALOPORT_OPEN_MPI)
  set(families openmpi mpich)
else()
  set(families mpich openmpi)
endif()
list(POP_FRONT families ours other)

find_library(DEBIAN_OPEN_MPI NAMES libmpi.so.40)
execute_process(COMMAND ${Python_EXECUTABLE} -c "import mpi4py._mpiabi" RESULT_VARIABLE has_one_mpi ERROR_QUIET)
if(DEBIAN_MPICH AND DEBIAN_OPEN_MPI AND NOT has_one_mpi)
  # Without a launcher, which could suit only one of the two.
  foreach(first mpi4py haloport)
    add_test(NAME python.other_mpi_${first}_first
             COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh fails 1 "Error: mpi4py uses .* another MPI" --
                     ${CMAKE_COMMAND} -E env ${launch_environment} ${environment} MPI4PY_MPIABI=${other}
                     ${Python_EXECUTABLE} ${here}/with_mpi4py.py ${first})
  endforeach()
endif()

list(APPEND environment MPI4PY_MPIABI=${ours})
python_job(mpi4py_starts 2 ${here}/with_mpi4py.py mpi4py LINES 2 done 2 refused)
python_job(mpi4py_joins 2 ${here}/with_mpi4py.py haloport LINES 2 done)
python_job(mpi4py_exception 2 ${here}/failing.py "mpi4py raise" FAILS LINES 1 "ValueError: the cause" ${ended})
python_job(mpi4py_exit 2 ${here}/failing.py "mpi4py exit" FAILS LINES 1 exiting ${ended} 0 "Python has not ended")
python_job(bench 2 ${PROJECT_SOURCE_DIR}/bench/python/halo.py --quick LINES 1 "geometric mean")
