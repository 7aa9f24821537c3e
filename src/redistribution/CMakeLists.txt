target_sources(
  haloport_objects
  PRIVATE agree_on_distribution.cpp
          axis_distribution.cpp
          axis_overlap.cpp
          between_blocks.cpp
          distribution.cpp
          field_distribution.cpp
          field_on_grid.cpp
          id_order.cpp
          move_plan.cpp
          move_state.cpp
          redistribution.cpp
          repartition.cpp
          transfers_by_rank.cpp)
