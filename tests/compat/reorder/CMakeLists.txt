foreach(program cart dims mpix)
  add_executable(${program}_test ${program}_test.c)
  # A sanitized library needs the sanitizers' run time for C++.
  set_target_properties(${program}_test PROPERTIES C_STANDARD 99 LINKER_LANGUAGE CXX)
endforeach()
target_link_libraries(cart_test PRIVATE MPI::MPI_CXX)
target_link_libraries(dims_test PRIVATE haloport::reorder)
target_link_libraries(mpix_test PRIVATE haloport::reorder)
add_dependencies(cart_test haloport_reorder)

list(APPEND launch_environment HALOPORT_REPORT=0)
set(preload ${CMAKE_CURRENT_SOURCE_DIR}/../preload.sh $<TARGET_FILE:haloport_reorder>)
add_job(reorder.preloaded RANKS 24 ENV HALOPORT_MACHINE=cluster:4x6 HALOPORT_REPORT=1
        LINES 1 "MPI_Cart_create: moved [0-9]+ of 24 ranks of a 6x4 grid. hops between nodes: 10 instead of 14$"
              0 "of a 24 grid"
        COMMAND ${preload} $<TARGET_FILE:cart_test>)
add_job(reorder.shuffled RANKS 4 ENV HALOPORT_SHUFFLE=1 LINES 0 haloport COMMAND ${preload} $<TARGET_FILE:cart_test>)
add_job(reorder.bad_setting RANKS 1 FAILS ENV HALOPORT_REPORT=perhaps LINES 1 "HALOPORT_REPORT is .perhaps.. set it to 1 or 0"
        COMMAND $<TARGET_FILE:dims_test>)

add_job(reorder.dims RANKS 1 COMMAND $<TARGET_FILE:dims_test>)
add_job(reorder.dims_on_torus RANKS 1 ENV HALOPORT_MACHINE=torus:6x12 COMMAND $<TARGET_FILE:dims_test> 72 9 8)
add_job(reorder.dims_on_cluster RANKS 1 ENV HALOPORT_MACHINE=cluster:12x3 COMMAND $<TARGET_FILE:dims_test> 36 6 6)

add_job(reorder.mpix_on_torus RANKS 24 ENV HALOPORT_MACHINE=${CMAKE_CURRENT_SOURCE_DIR}/box.machine
        COMMAND $<TARGET_FILE:mpix_test> box)
add_job(reorder.mpix_on_cluster RANKS 5 ENV HALOPORT_MACHINE=cluster:2x3
        LINES 2 "5 ranks do not fill 2 nodes with 3 each" 1 "rank is 5, but the communicator has ranks 0 to 4"
        COMMAND $<TARGET_FILE:mpix_test> cluster)
add_job(reorder.bypassed RANKS 2 LINES 4 "MPIX_.*link or preload this library before MPI" 1 "no rank moves"
        COMMAND $<TARGET_FILE:mpix_test> bypassed)

# A program without the sanitizers cannot load a library with them.
if(CMAKE_CXX_FLAGS MATCHES sanitize)
  return()
endif()

# The launcher and a shell get the library too. Open MPI 5's TCP part warns about some networks, so it is left out.
add_job(reorder.everywhere RANKS 3 ENV LD_PRELOAD=$<TARGET_FILE:haloport_reorder> HALOPORT_SHUFFLE=2 OMPI_MCA_btl=^tcp
        LINES 0 . COMMAND ${preload} $<TARGET_FILE:cart_test>)

# The wrapper may be installed without its compiler.
if(MPI_Fortran_COMPILER)
  execute_process(COMMAND ${MPI_Fortran_COMPILER} --version RESULT_VARIABLE no_fortran OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT MPI_Fortran_COMPILER OR no_fortran)
  return()
endif()
foreach(interface mpif mpi mpi_f08)
  set(program ${CMAKE_CURRENT_BINARY_DIR}/cart_test_${interface})
  add_custom_command(
    OUTPUT ${program} DEPENDS cart_test.F90
    COMMAND ${MPI_Fortran_COMPILER} -DUSE_${interface} ${CMAKE_CURRENT_SOURCE_DIR}/cart_test.F90 -o ${program})
  list(APPEND fortran_programs ${program})
  # Half of the ranks start MPI in the other way.
  add_job(reorder.fortran_${interface} RANKS 3 ENV HALOPORT_MACHINE=cluster:3x2
          COMMAND ${preload} ${program} : ${MPIEXEC_NUMPROC_FLAG} 3 ${preload} ${program} threads)
endforeach()
add_custom_target(cart_test_fortran ALL DEPENDS ${fortran_programs})
