target_sources(
  haloport_objects
  PRIVATE balance.cpp
          entries.cpp
          find_ghosts.cpp
          ghost_exchange.cpp
          ghost_mark.cpp
          message_exchange.cpp
          migration.cpp
          particle_box.cpp
          particles.cpp
          particles_state.cpp
          scan.cpp)
