target_sources(
  haloport_objects
  PRIVATE combs.cpp
          copy.cpp
          courier.cpp
          field.cpp
          field_sums.cpp
          halo.cpp
          halo_plan.cpp
          layout.cpp
          make_halo.cpp
          pieces.cpp)
