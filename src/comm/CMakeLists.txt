target_sources(
  haloport_objects
  PRIVATE agreement.cpp
          check_numbers.cpp
          comm.cpp
          distribute.cpp
          edges.cpp
          ensemble.cpp
          hierarchical_collectives.cpp
          node_collectives.cpp
          own_device.cpp
          point_to_point.cpp
          port.cpp
          queue.cpp
          rank_locations.cpp
          reduce.cpp
          rendezvous.cpp
          session.cpp
          signature.cpp
          signed_message.cpp
          sites.cpp
          sparse_exchange.cpp
          wiring.cpp)

if(HALOPORT_MPI)
  target_sources(haloport_objects PRIVATE comm_mpi.cpp)
endif()
