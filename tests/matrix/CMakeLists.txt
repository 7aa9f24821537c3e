add_library(dealt OBJECT dealt.cpp)
target_link_libraries(dealt PUBLIC haloport GTest::gtest)
target_sources(rank_tests PRIVATE matrix_test.cpp)
target_link_libraries(rank_tests PRIVATE dealt)
target_sources(unit_tests PRIVATE plans_test.cpp)

if(HALOPORT_EXAMPLES)
  set(fox_is_right LINES 1 "^0 elements of C are wrong" COMMAND $<TARGET_FILE:fox>)
  add_job(example.fox_alone RANKS 1 ${fox_is_right})
  add_job(example.fox RANKS 6 ${fox_is_right})
endif()

if(NOT HALOPORT_BLAS)
  return()
endif()
target_sources(rank_tests PRIVATE gemm_test.cpp)

# The loader lists each library that it opens.
set(traced COMMAND env LD_DEBUG=files $<TARGET_FILE:rank_tests>)
add_job(blas.not_loaded_without_a_product RANKS 1 LINES + "file=libhaloport" 0 "file=[^ ]*blas" ${traced}
        --gtest_filter=Halo.Fills*:Matrix.*)
add_job(blas.loaded_by_a_product RANKS 1 LINES + "file=[^ ]*blas" ${traced} --gtest_filter=Gemm.Matches*)

include(own_blas.cmake)

if(TARGET haloport_scalapack)
  add_executable(scalapack_tests ../support/ranks.cpp scalapack_test.cpp)
  target_link_libraries(scalapack_tests PRIVATE dealt haloport_scalapack)
  add_job(scalapack.shared_memory RANKS 8 ENV OPENBLAS_NUM_THREADS=1 COMMAND $<TARGET_FILE:scalapack_tests>)
  add_job(scalapack.mpi RANKS 6 ENV OPENBLAS_NUM_THREADS=1 HALOPORT_TRANSPORT=mpi COMMAND $<TARGET_FILE:scalapack_tests>)
endif()
if(TARGET matrix_bench)
  add_job(command.matrix_bench RANKS 2 ENV OPENBLAS_NUM_THREADS=1 LINES 1 "gemm: Haloport against PDGEMM"
          2 "against MPI_Sendrecv_replace" COMMAND $<TARGET_FILE:matrix_bench> --quick)
endif()
