# Containers and hosts, made of Linux's namespaces. Some systems forbid those.

set(as_root unshare --user --map-root-user)
execute_process(COMMAND ${as_root} --net --mount sh -c "mount -t tmpfs none /dev/shm && ip link add probe type bridge"
                RESULT_VARIABLE forbidden OUTPUT_QUIET ERROR_QUIET)
if(forbidden)
  haloport_report("tests in namespaces" "off: they need ip, and the right to unshare")
  return()
endif()

add_job(job.user_namespaces RANKS 2 ENV OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma UCX_TLS=self,sysv
        LINES 4 ": shared memory" 0 ${said} COMMAND unshare --user --map-current-user $<TARGET_FILE:scenarios> plain)

# What follows the variables is a command that wraps the launcher.
set(small_shm ENV ${as_root} --mount ${CMAKE_CURRENT_SOURCE_DIR}/small_shm.sh)
add_job(job.small_dev_shm RANKS 2 ${small_shm} LINES 2 ": shared memory" 0 ${said} ${run} large_buffers)
add_job(job.small_dev_shm_without_memfd RANKS 2 ${small_shm} LINES 2 ": MPI" 1 "${said}.*No space left" ${run} large_named_buffers)

if(launcher_is_open_mpi)
  set(hosts ${PROJECT_SOURCE_DIR}/tests/support/on_hosts.sh ${MPIEXEC_EXECUTABLE})
  function(add_hosts_job name)
    cmake_parse_arguments(PARSE_ARGV 1 job "" "" "ENV;LINES;COMMAND")
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh succeeds ${job_LINES} --
                                  ${CMAKE_COMMAND} -E env ${launch_environment} ${job_ENV} ${hosts} ${job_COMMAND})
    set_tests_properties(${name} PROPERTIES PROCESSORS 6 TIMEOUT 600)
  endfunction()
  add_hosts_job(hosts.results ENV "TEST_NODE_OF_RANK=0 0 1 1 2 2"
                COMMAND 2 10gbit 10gbit 10gbit -- $<TARGET_FILE:rank_tests> --gtest_filter=Halo.*:Ports.R*:Collectives.*)
  if(HALOPORT_COMMAND)
    set(haloport $<TARGET_FILE:haloport_command>)
    add_hosts_job(hosts.detected LINES 1 "of 3 nodes with 6 slots" + "host2" COMMAND 2 10gbit 10gbit 10gbit -- ${haloport} machine)
    # Only host3's sending is slow, and no link to it can seem faster than that: 0.005 GB/s.
    add_hosts_job(hosts.slow_link LINES 2 "to rank 3 on host3: .* 0.00[0-5] GB/s" 1 "wrong data: none"
                  COMMAND 1 10gbit 10gbit 10gbit 40mbit -- ${haloport} check)
    # The launcher is root too, since it refuses ranks of another user.
    add_job(command.check_between_containers RANKS 2
            ENV OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1 OMPI_MCA_btl_tcp_if_include=lo ${as_root}
            LINES 1 "fell back to MPI: 1" 1 "to rank 1 on .*: opening a segment"
            COMMAND ${as_root} --mount ${CMAKE_CURRENT_SOURCE_DIR}/small_shm.sh ${haloport} check)
  endif()
endif()
