include(support/Launch.cmake)

# Test code is long and runs briefly.
if(NOT CMAKE_CXX_FLAGS_RELEASE STREQUAL -O0)
  add_compile_options(-O1)
endif()
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

add_library(reference OBJECT support/ghost_reference.cpp support/sum_reference.cpp)
target_link_libraries(reference PUBLIC GTest::gtest MPFR::MPFR)
haloport_interface(reference)

# The library's insides, in one process.
add_executable(
  unit_tests
  core/exact_sum_test.cpp
  core/hash_test.cpp
  core/per_axis_test.cpp
  core/radix_sort_test.cpp
  core/settings_test.cpp
  diagnosis/profile_test.cpp
  diagnosis/report_test.cpp
  pack/kernels_test.cpp
  pack/slicer_test.cpp
  pack/transpose_copy_test.cpp
  transport/memory_edge_test.cpp
  transport/started_operation_test.cpp)
target_link_libraries(unit_tests PRIVATE haloport_objects reference GTest::gtest_main)

# The public API, under a launcher.
add_executable(
  rank_tests
  support/ranks.cpp
  comm/collectives_test.cpp
  comm/disagreement_test.cpp
  comm/point_to_point_test.cpp
  comm/ports_test.cpp
  comm/sites_test.cpp
  comm/sparse_exchange_test.cpp
  exchange/any_order_test.cpp
  field/field_sums_test.cpp
  field/field_test.cpp)
target_link_libraries(rank_tests PRIVATE haloport reference)

if(HALOPORT_MPI)
  target_sources(unit_tests PRIVATE transport/block_pool_test.cpp)
  target_sources(rank_tests PRIVATE comm/adoption_test.cpp)
else()
  # Waits enter MPI, which these threads have not started.
  target_sources(unit_tests PRIVATE comm/node_collectives_test.cpp)
endif()

include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

set(rank_tests COMMAND $<TARGET_FILE:rank_tests>)
add_job(ranks.alone RANKS 1 ${rank_tests})
add_job(ranks.shared_memory RANKS 8 ${rank_tests})
add_job(ranks.mpi RANKS 8 ENV HALOPORT_TRANSPORT=mpi ${rank_tests})
add_job(ranks.two_nodes RANKS 6 ENV HALOPORT_MACHINE=cluster:2x3 "TEST_NODE_OF_RANK=0 0 0 1 1 1" ${rank_tests})
add_job(ranks.uneven_nodes RANKS 5 ENV HALOPORT_MACHINE=cluster:1x2+1x3 "TEST_NODE_OF_RANK=0 0 1 1 1" ${rank_tests})
add_job(ranks.shuffled RANKS 8 ENV HALOPORT_SHUFFLE=1 ${rank_tests})
# The profile allocates.
add_job(ranks.all_diagnosis RANKS 4 ENV HALOPORT_CHECK=1 HALOPORT_POISON=1 HALOPORT_PROFILE=1 HALOPORT_MACHINE=cluster:2x2
        "TEST_NODE_OF_RANK=0 0 1 1" LINES 1 "haloport: profile" 1 "Particles .ions.: [0-9]+ calls" 1 "Particles's ghosts: [0-9]+ calls"
        ${rank_tests}
        --gtest_filter=-*AllocatesNothing:MatrixShift.Moves*:*TurnsPencils*:Accumulate.Refuses*)
set(placing_tests ${rank_tests} --gtest_filter=Placed.*:Unplaced.*:Ensemble.*:Sites.*)
add_job(ranks.torus RANKS 8 ENV HALOPORT_MACHINE=${CMAKE_CURRENT_SOURCE_DIR}/placement/torus.machine
        "TEST_NODE_OF_RANK=1 3 0 2 3 2 1 0" ${placing_tests})
add_job(ranks.three_nodes RANKS 24 ENV HALOPORT_MACHINE=cluster:3x8 ${rank_tests} --gtest_filter=Unplaced.*:Ensemble.*)
add_job(ranks.sparse_exchange RANKS 36 COMMAND $<TARGET_FILE:rank_tests> --gtest_filter=SparseExchange.Reaches*)
add_job(ranks.line RANKS 8 ENV HALOPORT_MACHINE=mesh:8 "TEST_NODE_OF_RANK=0 1 2 3 4 5 6 7" ${placing_tests})

add_executable(fast_math_test core/fast_math_test.cpp)
target_link_libraries(fast_math_test PRIVATE haloport)
target_compile_options(fast_math_test PRIVATE -ffast-math)
target_link_options(fast_math_test PRIVATE -ffast-math)
add_job(fast_math.alone RANKS 1 COMMAND $<TARGET_FILE:fast_math_test>)
add_job(fast_math.two_nodes RANKS 3 ENV HALOPORT_MACHINE=cluster:1x2+1x1 COMMAND $<TARGET_FILE:fast_math_test>)

add_subdirectory(machine)
add_subdirectory(placement)
add_subdirectory(grid)
add_subdirectory(halo)
add_subdirectory(redistribution)
add_subdirectory(particles)
add_subdirectory(matrix)
add_subdirectory(restart)
add_subdirectory(device)
add_subdirectory(scenarios)
add_subdirectory(programs)
if(HALOPORT_FRONTS)
  add_subdirectory(compat)
endif()
if(HALOPORT_C)
  add_subdirectory(bindings/c)
endif()
if(HALOPORT_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
add_subdirectory(soak)
add_subdirectory(fuzz)
if(HALOPORT_PYTHON)
  add_subdirectory(bindings/python)
endif()
add_subdirectory(package)
add_subdirectory(manual)
add_subdirectory(surface)
