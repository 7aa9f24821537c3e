target_sources(unit_tests PRIVATE decomposition_test.cpp)
target_sources(rank_tests PRIVATE block_grid_test.cpp channel_test.cpp grid_test.cpp index_map_test.cpp placed_test.cpp sub_grids_test.cpp)
