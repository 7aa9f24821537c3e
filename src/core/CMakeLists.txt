target_sources(
  haloport_objects
  PRIVATE accumulator.cpp
          checks.cpp
          extraction.cpp
          long_number.cpp
          memory.cpp
          modules.cpp
          reducer.cpp
          settings.cpp
          text.cpp)
target_link_libraries(haloport_objects PUBLIC ${CMAKE_DL_LIBS})
