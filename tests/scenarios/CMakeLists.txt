add_executable(scenarios scenario.cpp endings.cpp limits.cpp mistakes.cpp sharing.cpp refuse_sharing.cpp)
target_link_libraries(scenarios PRIVATE haloport rt ${CMAKE_DL_LIBS})
set_target_properties(scenarios PROPERTIES ENABLE_EXPORTS ON UNITY_BUILD ON)
set_source_files_properties(refuse_sharing.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(run COMMAND $<TARGET_FILE:scenarios>)
set(said "cannot share memory")

add_job(job.outlive_session RANKS 1 LINES 1 "still has 1 axis" ${run} outlive)
add_job(job.bad_setting RANKS 1 FAILS ENV HALOPORT_TRANSPORT=shm LINES 1 "caught: .*HALOPORT_TRANSPORT is \"shm\"" ${run} plain)

add_job(job.abort_alone RANKS 1 FAILS LINES 1 "the residual is 100% NaN" ${run} abort)

if(NOT HALOPORT_MPI)
  add_job(job.launched_without_mpi RANKS 1 FAILS ENV OMPI_COMM_WORLD_SIZE=4
          LINES 1 "caught: .*started 4 ranks.*built without MPI" ${run} plain)
  add_job(job.profile_without_mpi RANKS 1 ENV HALOPORT_PROFILE=1 LINES 1 "Halo \"pressure\": 3 calls on 1 rank" ${run} late)
  return()
endif()

target_sources(scenarios PRIVATE own_mpi.cpp)

set(auto_route "shared memory")
set(mpi_route MPI)
foreach(transport auto mpi)
  set(with ENV HALOPORT_TRANSPORT=${transport})
  add_job(job.${transport}.outlive_finalize RANKS 3 ${with} LINES 3 "still has 1 axis" ${run} outlive)
  add_job(job.${transport}.own_mpi RANKS 2 FAILS ${with} LINES 6 "^rank" + "caught: .*MPI has been finalized" ${run} own_mpi)
  add_job(job.${transport}.exception_on_one_rank RANKS 3 FAILS ${with}
          LINES 1 "caught: the input file is missing" 1 "so the job ends" ${run} throw_on_one_rank)
  add_job(job.${transport}.forty_thousand_plans RANKS 2 ${with} ${run} many_plans)
  add_job(job.${transport}.five_thousand_grids RANKS 2 ${with} ${run} many_grids)
  add_job(job.${transport}.four_thousand_plans_alive RANKS 3 ${with} LINES 6 ": ${${transport}_route}" ${run} plans_alive)
  add_job(job.${transport}.crowded RANKS 8 ${with} ${run} crowded)
  # A long wait's rare looks for questions would move the message too, but not before the timeout.
  add_job(job.${transport}.own_messages RANKS 2 ${with} HALOPORT_TIMEOUT=5 LINES 2 "rank 0 got 33554431" 2 "rank 1 got 33554430"
          ${run} own_messages)
  add_job(job.${transport}.short_of_memory RANKS 2 ${with} LINES 12 "on rank .: .*(cannot allocate|out of memory).*on rank 1" 4 "^rank"
          ${run} short_of_memory)
  set_tests_properties(job.${transport}.short_of_memory PROPERTIES LABELS large)
  launch_command(launcher 3 HALOPORT_TRANSPORT=${transport})
  add_test(NAME job.${transport}.killed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/killed.sh ${launcher} $<TARGET_FILE:scenarios> killed)
  set_tests_properties(job.${transport}.killed PROPERTIES RUN_SERIAL ON TIMEOUT 120)
  add_job(job.${transport}.message_over_2_gib RANKS 2 ${with} LINES 1 "rank 1 got 268435457" ${run} huge_message)
  set_tests_properties(job.${transport}.message_over_2_gib PROPERTIES LABELS large)
endforeach()

add_job(job.collectives_over_2_gib RANKS 2 ENV HALOPORT_TRANSPORT=mpi LINES 2 "gathered: right, summed: right" ${run} huge_collectives)
set_tests_properties(job.collectives_over_2_gib PROPERTIES LABELS large)
add_job(job.abort RANKS 3 FAILS LINES 1 "rank 2: the residual is 100% NaN" ${run} abort)
add_job(job.exception_with_a_sum_in_flight RANKS 2 FAILS LINES 2 "caught: the solver" + "without its partner" ${run} throw_with_a_sum)
add_job(job.handler_returns_zero RANKS 2 FAILS LINES 1 "forgiven: the output" 1 "an exception ended this rank" ${run} handler_forgives)
add_job(job.channel_unwound RANKS 2 LINES 1 "handled: bad input" 2 "got 7" ${run} unwind_a_channel)
add_job(job.channel_stranded RANKS 2 FAILS LINES 1 "handled: bad input" 1 "still sending from the caller" ${run} strand_a_channel)
add_job(job.comm_before_mpi RANKS 1 FAILS LINES 1 "caught: .*MPI has not been started" ${run} comm_before_mpi)
add_job(job.machine_too_small RANKS 3 FAILS ENV HALOPORT_MACHINE=cluster:1x2 LINES + "holds 2 ranks, but the job has 3" ${run} plain)
add_job(job.shuffle_on_one_rank RANKS 1 FAILS LINES + "HALOPORT_SHUFFLE is 7 on rank 1 but 0 on rank 0"
        ${run} plain : ${MPIEXEC_NUMPROC_FLAG} 1 env HALOPORT_SHUFFLE=7 $<TARGET_FILE:scenarios> plain)
add_job(job.owner_without_memfd RANKS 2 LINES 4 ": shared memory" 0 ${said} ${run} owner_without_memfd)
add_job(job.guest_without_memfd RANKS 2 LINES 4 ": shared memory" 0 ${said} ${run} guest_without_memfd)
add_job(job.one_rank_cannot_share RANKS 3 LINES 4 ": shared memory" 8 ": MPI" 1 ${said} ${run} middle_without_sharing)
add_job(job.sharing_under_a_profiler RANKS 2 LINES 4 ": shared memory" 0 ${said} ${run} owner_under_a_profiler)
add_job(job.frees_that_synchronise RANKS 4 ENV HALOPORT_MACHINE=cluster:2x2 HALOPORT_TIMEOUT=20 LINES 4 "freed nearly all" ${run} synchronising_frees)
add_job(job.frees_of_a_rank_that_lags RANKS 2 LINES 2 "freed nearly all" ${run} lagging_frees)
add_job(job.nodes_out_of_step RANKS 3 FAILS ENV HALOPORT_MACHINE=cluster:1x2+1x1
        LINES 2 "refused: .*int64 on rank 1 but float64 on rank 0" + "caught: .*out of step" ${run} mismatched_on_one_node)
add_job(job.profile_advises_placement RANKS 4 ENV HALOPORT_MACHINE=cluster:2x2 HALOPORT_PROFILE=1
        LINES 1 "Grid of 4x60 cells on 2x2 ranks: reorder would save 93% of the traffic between nodes" ${run} thin_grids)
add_job(job.no_room_to_share RANKS 2 LINES 4 ": MPI" 1 "${said}.*No space left" ${run} owner_without_room)

include(waits.cmake)
include(namespaces.cmake)
