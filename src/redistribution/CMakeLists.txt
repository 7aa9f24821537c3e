target_sources(
  haloport_objects
  PRIVATE dealing.cpp
          field_spread.cpp
          meeting.cpp
          redistribution.cpp
          spread.cpp
          strands.cpp
          stream.cpp
          stream_plan.cpp
          stream_state.cpp
          trades.cpp
          turn.cpp)
