add_executable(c_tests main.c blocks.c collectives.c columns.c files.c grids.c halos.c matrices.c meshes.c particles.c ports.c spectra.c)
target_link_libraries(c_tests PRIVATE haloport::c)
target_compile_definitions(c_tests PRIVATE WITH_HDF5=$<BOOL:${HALOPORT_HDF5}> _POSIX_C_SOURCE=200809L)
set_target_properties(c_tests PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF UNITY_BUILD OFF)

set(all LINES 1 "all of C passed" COMMAND $<TARGET_FILE:c_tests> $<$<BOOL:${HALOPORT_BLAS}>:blas>)
add_job(c.alone RANKS 1 ${all})
add_job(c.on_6_ranks RANKS 6 ENV HALOPORT_SHUFFLE=1 ${all})
add_job(c.check_ends_the_job RANKS 3 FAILS LINES 1 "rank 2: haloport_comm_barrier: comm is null" COMMAND $<TARGET_FILE:c_tests> abort)

add_executable(dialects_test dialects_test.cpp)
target_link_libraries(dialects_test PRIVATE haloport_arrays GTest::gtest_main)
add_test(NAME bindings.dialects COMMAND dialects_test)
