target_sources(rank_tests PRIVATE redistribution_test.cpp)
target_sources(unit_tests PRIVATE turn_test.cpp)
