target_sources(haloport_objects PRIVATE field.cpp field_sums.cpp layout.cpp listed_transfers.cpp rules.cpp staggering.cpp)
