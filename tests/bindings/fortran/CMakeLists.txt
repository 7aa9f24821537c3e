add_library(fortran_checks STATIC checks.f90)
target_link_libraries(fortran_checks PUBLIC haloport::fortran)

add_executable(fortran_tests main.f90 arrays.f90 blocks.f90 collectives.f90 columns.f90 files.f90 grids.f90 halos.f90 meshes.f90 particles.f90)
target_link_libraries(fortran_tests PRIVATE fortran_checks)
set(all LINES 1 "all of Fortran passed" COMMAND $<TARGET_FILE:fortran_tests>
        with$<$<BOOL:${HALOPORT_BLAS}>:_blas>$<$<BOOL:${HALOPORT_HDF5}>:_hdf5>)
add_job(fortran.alone RANKS 1 ${all})
add_job(fortran.on_6_ranks RANKS 6 ENV HALOPORT_SHUFFLE=1 ${all})
add_job(fortran.on_a_cluster RANKS 4 ENV HALOPORT_MACHINE=cluster:2x2 ${all})
add_job(fortran.no_stat_ends_the_job RANKS 3 FAILS LINES 1 "rank 2: haloport_halo_finish: halo is empty"
        COMMAND $<TARGET_FILE:fortran_tests> abort)
add_job(fortran.a_report_counts_from_1 RANKS 2 ENV HALOPORT_TIMEOUT=0.5 FAILS LINES + "waits for rank 1 .high side of axis 2"
        + "haloport_comm_barrier waits" COMMAND $<TARGET_FILE:fortran_tests> hang)

if(with_stand_in)
  add_executable(fortran_device device.f90)
  target_link_libraries(fortran_device PRIVATE fortran_checks stand_in_driver)
  foreach(ranks 1 3)
    add_job(fortran.device_on_${ranks} RANKS ${ranks} LINES 1 "the device passed" COMMAND $<TARGET_FILE:fortran_device>)
  endforeach()
endif()

if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  add_test(NAME fortran.no_split_exchange_on_a_copy
           COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh fails 2 "Error.*haloport_field_create" 1 "Error.*haloport_halo_start"
                   1 "Error.*haloport_matrix_create" 1 "Error.*haloport_comm_start_sum" --
                   ${CMAKE_Fortran_COMPILER} -fsyntax-only -I${PROJECT_BINARY_DIR}/bindings/fortran/modules
                   ${CMAKE_CURRENT_SOURCE_DIR}/temporary.f90)
endif()

if(HALOPORT_MPI)
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(NOT MPI_Fortran_HAVE_F08_MODULE)
  return()
endif()

add_executable(fortran_own_mpi own_mpi.f90)
target_link_libraries(fortran_own_mpi PRIVATE fortran_checks)
add_job(fortran.own_mpi RANKS 3 LINES 1 "both kinds passed" COMMAND $<TARGET_FILE:fortran_own_mpi>)

add_executable(selalib_host selalib_host.f90 sll_m_collective.f90 ${PROJECT_SOURCE_DIR}/compat/selalib/sll_m_point_to_point_comms.F90)
target_link_libraries(selalib_host PRIVATE haloport::fortran)
set(host COMMAND $<TARGET_FILE:selalib_host>)
add_job(selalib.alone RANKS 1 LINES 1 "the host passed" ${host})
add_job(selalib.on_6_ranks RANKS 6 ENV HALOPORT_MACHINE=cluster:2x3 LINES 1 "the host passed"
        1 "^port 2 of rank 0 to port 1 of rank 1: absent, capacity 5" ${host})
add_job(selalib.too_many RANKS 1 FAILS LINES 1 "the count 6 does not fit" ${host} too_many)
add_job(selalib.twice RANKS 1 FAILS LINES 1 "sent already" ${host} twice)
add_job(selalib.wrong_torus RANKS 1 FAILS LINES 1 "a torus of 1 x 2 does not fit the 1 ranks" ${host} torus)
