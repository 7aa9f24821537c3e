target_sources(
  haloport_objects
  PRIVATE arithmetic.cpp
          copy.cpp
          kernels.cpp
          slicer.cpp
          thread_team.cpp
          transfer.cpp
          transpose_copy.cpp)
