target_sources(haloport_objects PRIVATE field.cpp field_sums.cpp layout.cpp rules.cpp staggering.cpp)
