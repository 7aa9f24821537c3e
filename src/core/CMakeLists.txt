target_sources(
  haloport_objects
  PRIVATE accumulator.cpp
          checks.cpp
          long_number.cpp
          memory.cpp
          reducer.cpp
          settings.cpp
          text.cpp)
