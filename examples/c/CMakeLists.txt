add_executable(heat_c heat.c)
target_link_libraries(heat_c PRIVATE haloport::c m)
set_target_properties(heat_c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
