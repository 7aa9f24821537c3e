target_sources(
  haloport_objects
  PRIVATE cartesian/axis_map.cpp
          cartesian/field_map.cpp
          cartesian/halo_plan.cpp
          cartesian/overlap.cpp
          cartesian/wall_plan.cpp
          courier.cpp
          halo.cpp
          halo_spec.cpp
          make_halo.cpp
          pieces.cpp
          schedule.cpp)
