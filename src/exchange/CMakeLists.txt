target_sources(
  haloport_objects
  PRIVATE compiled_plan.cpp
          device_edges.cpp
          edge_cache.cpp
          executor.cpp
          one_off.cpp
          pieces.cpp
          plan.cpp
          plan_memory.cpp)
