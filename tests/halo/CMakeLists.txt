target_sources(unit_tests PRIVATE halo_plan_test.cpp)
target_sources(rank_tests PRIVATE field_sums_test.cpp field_test.cpp halo_test.cpp known_ghosts_test.cpp)
