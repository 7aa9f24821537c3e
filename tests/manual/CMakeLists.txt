# The code in the README and the manual compiles and runs.

find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} extract.py fragments.cpp.in)
execute_process(COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}
                OUTPUT_VARIABLE programs COMMAND_ERROR_IS_FATAL ANY)

# The blocks name results that they do not use, and leave out casts.
add_compile_options(-O0 -w)
if(HALOPORT_MPI)
  set(ranks 4)
else()
  set(ranks 1)
endif()

foreach(program ${programs})
  cmake_path(GET program STEM name)
  cmake_path(GET program EXTENSION ending)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${program})
  if(ending STREQUAL .py AND HALOPORT_PYTHON)
    file(READ ${source} code)
    string(REGEX MATCHALL "numpy|numba|mpi4py|xarray" modules "numpy ${code}")
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u, sys; exit(not all(map(u.find_spec, sys.argv[1:])))"
                            ${modules} RESULT_VARIABLE lacks_one)
    # mpi4py's wheel takes Open MPI where there are several.
    if(NOT lacks_one AND (HALOPORT_OPEN_MPI OR NOT code MATCHES mpi4py) AND (HALOPORT_BLAS OR NOT code MATCHES gemm)
       AND (HALOPORT_HDF5 OR NOT code MATCHES Series) AND (with_stand_in OR NOT code MATCHES cupy))
      add_job(${name} RANKS ${ranks} ENV PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/device/stand_in
              ${with_stand_in} PYTHONDONTWRITEBYTECODE=1 NUMBA_OPT=0
              COMMAND ${Python_EXECUTABLE} ${source})
    endif()
    continue()
  elseif(ending STREQUAL .f90 AND HALOPORT_FORTRAN)
    set(library haloport::fortran)
  elseif(ending STREQUAL .c AND HALOPORT_C)
    set(library haloport::c)
  elseif(ending STREQUAL .cpp)
    set(library haloport::haloport)
  else()
    continue()
  endif()
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  if(NOT name STREQUAL manual_fragments AND (HALOPORT_HDF5 OR NOT name MATCHES series))
    add_job(${name} RANKS ${ranks} COMMAND $<TARGET_FILE:${name}>)
  endif()
endforeach()

target_link_libraries(manual_fragments PRIVATE $<TARGET_NAME_IF_EXISTS:haloport_hdf5>)
target_compile_definitions(manual_fragments PRIVATE HALOPORT_TEST_HDF5=$<BOOL:${HALOPORT_HDF5}>
                                                    HALOPORT_TEST_BLAS=$<BOOL:${HALOPORT_BLAS}>)
# One block has four instances of an ensemble.
add_job(manual_fragments RANKS 4 ENV HALOPORT_MACHINE=torus:2x1x1/2 ${with_stand_in} LINES 1 "ran halos.md" 1 "ran walls.md"
        COMMAND $<TARGET_FILE:manual_fragments>)
