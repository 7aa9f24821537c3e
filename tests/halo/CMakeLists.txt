add_library(options_reference OBJECT block_reference.cpp block_trial.cpp index_map_trial.cpp options_reference.cpp options_trial.cpp ../exchange/operations.cpp)
target_link_libraries(options_reference PUBLIC haloport GTest::gtest)

target_sources(unit_tests PRIVATE halo_plan_test.cpp list_plan_test.cpp options_reference.cpp)
target_sources(rank_tests PRIVATE blocks_test.cpp halo_test.cpp index_map_test.cpp known_ghosts_test.cpp many_neighbours_test.cpp options_test.cpp)
target_link_libraries(rank_tests PRIVATE options_reference)
add_job(ranks.mesh_between_nodes RANKS 2 ENV HALOPORT_MACHINE=cluster:2x1 HALOPORT_NETWORK_EAGER=1K HALOPORT_NETWORK_PIECE=5000
        COMMAND $<TARGET_FILE:rank_tests> --gtest_filter=MeshHalo.*)
set(many_neighbours COMMAND $<TARGET_FILE:rank_tests> --gtest_filter=ManyNeighbours.*)
add_job(ranks.many_neighbours RANKS 25 ENV HALOPORT_POISON=1 ${many_neighbours})
add_job(ranks.many_neighbours.five_nodes RANKS 25 ENV HALOPORT_MACHINE=cluster:5x5 ${many_neighbours})

add_test(NAME compile.temporaries
         COMMAND ${PROJECT_SOURCE_DIR}/tests/support/expect.sh fails 7 "error: " 2 "error: .*temporary list" 5 "error: .*keep it in a variable" --
                 ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX
                 "-I$<JOIN:$<TARGET_PROPERTY:haloport,INCLUDE_DIRECTORIES>,;-I>" ${CMAKE_CURRENT_SOURCE_DIR}/temporaries.cpp
         COMMAND_EXPAND_LISTS)

if(HALOPORT_OPENMP)
  add_executable(thread_tests threads_test.cpp)
  target_link_libraries(thread_tests PRIVATE options_reference reference OpenMP::OpenMP_CXX)
  set(run COMMAND $<TARGET_FILE:thread_tests>)
  set(sleeping OMP_WAIT_POLICY=passive)
  add_job(threads.single RANKS 2 ${run} 0)
  add_job(threads.funneled RANKS 2 ENV ${sleeping} ${run} 1)
  add_job(threads.serialized RANKS 2 ENV ${sleeping} HALOPORT_TRANSPORT=mpi ${run} 2)
  add_job(threads.multiple.alone RANKS 1 ENV ${sleeping} ${run} 3)
  foreach(transport auto mpi)
    add_job(threads.multiple.${transport} RANKS 2 ENV ${sleeping} HALOPORT_TRANSPORT=${transport} ${run} 3)
  endforeach()
endif()
