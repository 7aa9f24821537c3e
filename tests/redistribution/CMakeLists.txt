target_sources(rank_tests PRIVATE between_blocks_test.cpp redistribution_test.cpp repartition_test.cpp spectral_test.cpp)

add_job(ranks.small_thresholds RANKS 5 ENV HALOPORT_MACHINE=cluster:5x1 HALOPORT_NETWORK_EAGER=1K HALOPORT_NETWORK_PIECE=5000
        HALOPORT_NETWORK_WINDOW=16K COMMAND $<TARGET_FILE:rank_tests> --gtest_filter=Redistribution.*:Repartition.*:LargePieces.*:Spectral.Pad*)

if(HALOPORT_EXAMPLES AND HALOPORT_FFTW)
  set(poisson_is_right LINES 1 "which is rounding" COMMAND $<TARGET_FILE:poisson>)
  add_job(example.poisson_alone RANKS 1 ${poisson_is_right})
  add_job(example.poisson_on_slabs RANKS 3 ${poisson_is_right} --points=35)
  add_job(example.poisson_on_pencils RANKS 6 ENV HALOPORT_MACHINE=cluster:2x3 ${poisson_is_right} --points=64)
endif()
