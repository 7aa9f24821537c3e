target_sources(
  haloport_objects
  PRIVATE arithmetic.cpp
          copy.cpp
          kernels.cpp
          thread_team.cpp
          transpose_copy.cpp)
