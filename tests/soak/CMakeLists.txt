add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE haloport reference)
target_compile_options(soak PRIVATE -O2)
add_job(soak.briefly RANKS 4 ENV HALOPORT_MACHINE=cluster:2x2 LINES 1 "2000 exchanges over .* were right" COMMAND $<TARGET_FILE:soak> 2000)

add_executable(migrations migrations.cpp)
target_link_libraries(migrations PRIVATE haloport)
add_job(soak.migrations RANKS 5 ENV HALOPORT_MACHINE=cluster:1x2+1x3 LINES 1 "1001 migrations lost nothing" COMMAND $<TARGET_FILE:migrations> 1001)
