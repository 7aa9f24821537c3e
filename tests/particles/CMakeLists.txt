target_sources(rank_tests PRIVATE cloud_test.cpp particles_test.cpp)
