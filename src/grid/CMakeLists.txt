target_sources(
  haloport_objects
  PRIVATE channel.cpp
          decomposition.cpp
          describe.cpp
          grid.cpp
          indexed/directory.cpp
          indexed/index_map.cpp
          indexed/make_index_map.cpp
          indexed/own_lists.cpp
          indexed/peer_lists.cpp
          infer_decomposition.cpp
          make_grid.cpp
          place_ranks.cpp
          process_grid.cpp
          rank_map.cpp
          sub_grids.cpp)
