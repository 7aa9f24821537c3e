# The plain-MPI halos, which the heat example races too.
add_library(haloport_baselines OBJECT EXCLUDE_FROM_ALL mpi_halos.cpp)
target_include_directories(haloport_baselines PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(haloport_baselines PUBLIC haloport)

if(HALOPORT_COMMAND)
  add_library(
    haloport_bench STATIC
    block_grid_suite.cpp
    block_suites.cpp
    collective_suite.cpp
    exact_suite.cpp
    halo_suite.cpp
    harness.cpp
    index_map_suite.cpp
    neighbour_suite.cpp
    packed_cube.cpp
    packed_particles.cpp
    packed_runs.cpp
    particle_suite.cpp
    payload.cpp
    plan_suite.cpp
    port_suite.cpp
    report.cpp
    step_suite.cpp
    sweep_suite.cpp
    transpose_suite.cpp
    tune_suite.cpp)
  target_link_libraries(haloport_bench PUBLIC haloport_baselines PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
  if(HALOPORT_OPENMP)
    target_link_libraries(haloport_bench PRIVATE OpenMP::OpenMP_CXX)
  endif()
  # On its own, so that no contender gets these loops inlined and another not.
  set_source_files_properties(payload.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

add_subdirectory(placement)
add_subdirectory(matrix)
add_subdirectory(rivals)
