target_sources(haloport_objects PRIVATE block_field.cpp block_points.cpp corners.cpp field.cpp field_sums.cpp layout.cpp listed_transfers.cpp rules.cpp staggering.cpp)
