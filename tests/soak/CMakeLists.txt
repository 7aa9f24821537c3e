add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE haloport reference)
target_compile_options(soak PRIVATE -O2)
add_job(soak.briefly RANKS 4 ENV HALOPORT_MACHINE=cluster:2x2 LINES 1 "2000 exchanges over .* were right" COMMAND $<TARGET_FILE:soak> 2000)
