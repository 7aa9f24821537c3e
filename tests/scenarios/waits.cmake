# What a job says when a rank does not come.

foreach(transport auto mpi)
  set(route ${${transport}_route})
  set(hangs FAILS ENV HALOPORT_TRANSPORT=${transport} HALOPORT_TIMEOUT=1 LINES)
  set(ends ${hangs} 1 "HALOPORT_TIMEOUT., so the job ends")
  add_job(wait.${transport}.exchange RANKS 2 ${ends}
          1 "rank 0 on .+: Halo \"pressure\" waits for rank 1 .both sides of axis 0, ${route}. this end has begun 2 exchanges, the other has delivered 1"
          1 "rank 1 on .+: the end of the Session" ${run} skip_exchange)
  add_job(wait.${transport}.sum RANKS 2 ${hangs} + "rank 0 on .+: Comm::sum waits for" ${run} skip_sum)
  add_job(wait.${transport}.cycle RANKS 6 ${ends} 1 "rank 0 on .+\"pressure\" waits for rank 1 .high side"
          1 "rank 1 on .+\"velocity\" waits for rank 0 .low side" 1 "a cycle of 2 ranks" ${run} cycle)
  add_job(wait.${transport}.warns_once RANKS 4
          ENV HALOPORT_TRANSPORT=${transport} HALOPORT_TIMEOUT=never HALOPORT_WARN_AFTER=1 HALOPORT_PROFILE=1
          LINES 1 "and goes on" 1 "No answer from rank 2:" 4 "is done"
                1 "\"pressure\": 3 calls on 4 ranks, 192 bytes through ${route}" 1 "most for rank 2" ${run} late)
endforeach()

set(ends FAILS ENV HALOPORT_TIMEOUT=1 LINES 1 "so the job ends")
add_job(wait.constructor RANKS 3 ${ends} + "Halo \"pressure\" waits for all 3 ranks" 1 "rank 1 on .+: the end of the Session"
        ${run} skip_constructor)
add_job(wait.port RANKS 2 ${ends} 1 "rank 1 on .+: Port::receive waits for rank 0 .port 0 .*begun 2 rounds.*delivered 1" ${run} skip_send)
add_job(wait.transpose RANKS 2 ${ends} 1 "Redistribution \"pencils\" waits for rank 1" ${run} skip_transpose)
add_job(wait.combine RANKS 2 ${ends} 1 "Halo \"assembly\" waits for rank 1 .*begun 2 exchanges" ${run} skip_combine)
add_job(wait.particles RANKS 2 ${ends} 1 "Particles::migrate \"ions\" waits for rank 1 .*begun 1 round" ${run} skip_a_migration)
add_job(wait.blocks RANKS 2 ${ends} 1 "Halo \"wind\" waits for rank 1 .*begun 1 exchange" ${run} skip_on_blocks)
add_job(wait.sparse_exchange RANKS 2 ${ends} 1 "rank 0 on .+: Comm::sparse_exchange waits" ${run} skip_sparse_exchange)
add_job(wait.own_barrier RANKS 2 ${ends} 1 "waits for rank 1 .*piece 3 of 16.*blocking MPI call of the program's own"
        1 "No answer from rank 1" ${run} barrier_during_move)
add_job(wait.channel RANKS 2 ${ends} 1 "rank 0 on .+: Channel::finish waits for rank 1" ${run} skip_channel)
add_job(wait.polling RANKS 2 ${ends} 1 "a cycle of 2 ranks" ${run} polled_cycle)
add_job(wait.extra_gather RANKS 2 ${ends} 1 "rank 1 on .+: Comm::all_gather waits" ${run} extra_gather)
add_job(wait.line RANKS 4 ${ends} 1 "rank 2 on .+: Comm::sum waits for rank 3 .the first collective call on a line of 2 ranks"
        ${run} skip_in_a_row)
add_job(wait.unmatched_sum RANKS 2 ${ends} 1 "rank 0 on .+: MPI_Finalize .*start_sum" ${run} unmatched_sum)
add_job(wait.adopted_parts RANKS 4 ENV HALOPORT_TRANSPORT=mpi ${ends} 1 "a cycle of 2 ranks" ${run} rows_and_columns)
add_job(wait.at_the_end RANKS 3 ENV HALOPORT_WARN_AFTER=0.5 HALOPORT_TIMEOUT=1 LINES 1 "and goes on" 1 "No answer from rank 1:" ${run} slow_to_end)
add_job(wait.checking RANKS 3 ENV HALOPORT_CHECK=1
        LINES 3 "the call is Comm::barrier on rank 2 but Comm::sum on rank 0" 3 "the count is 5 on rank 2 but 4 on rank 0"
              3 "the root is 1 on rank 2 but 0 on rank 0" 3 "Comm::min: the element is .* on rank 2 but" 3 "Comm::any on rank 2 but Comm::exact_sum" 3 "the sum is 3" ${run} mismatched)
