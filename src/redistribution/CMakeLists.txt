target_sources(
  haloport_objects
  PRIVATE agree_on_distribution.cpp
          axis_distribution.cpp
          axis_overlap.cpp
          distribution.cpp
          field_distribution.cpp
          redistribution.cpp
          stream.cpp
          stream_plan.cpp
          stream_state.cpp
          transfers_by_rank.cpp)
