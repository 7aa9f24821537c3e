target_sources(haloport_objects PRIVATE channel/channel_end.cpp fallback.cpp memory_edge.cpp started_operation.cpp
                                        wait.cpp)

if(HALOPORT_MPI)
  target_sources(
    haloport_objects
    PRIVATE channel/channel_registry.cpp
            channel/mpi_channel.cpp
            hang/wait_query.cpp
            hang/wait_timeout.cpp
            hang/watchdog.cpp
            mpi/calls.cpp
            mpi/collectives.cpp
            mpi/communicators.cpp
            mpi/connection_manager.cpp
            mpi/handshake.cpp
            mpi/lifetime.cpp
            mpi/mailbox.cpp
            mpi/messages.cpp
            mpi/mpi_edge.cpp
            mpi/mpi_group.cpp
            mpi/peer_texts.cpp
            mpi/reductions.cpp
            mpi/runtime.cpp
            mpi/short_collectives.cpp
            mpi/subgroups.cpp
            shared/block_pool.cpp
            shared/segment.cpp)
else()
  target_sources(haloport_objects PRIVATE serial/serial.cpp)
endif()
