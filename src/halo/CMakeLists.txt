target_sources(
  haloport_objects
  PRIVATE blocks/block_moves.cpp
          blocks/block_overlap.cpp
          blocks/block_plan.cpp
          cartesian/automatic_stages.cpp
          cartesian/axis_map.cpp
          cartesian/field_map.cpp
          cartesian/halo_plan.cpp
          cartesian/neighbourhood.cpp
          cartesian/overlap.cpp
          cartesian/wall_plan.cpp
          halo.cpp
          halo_spec.cpp
          indexed/list_plan.cpp
          make_halo.cpp)
