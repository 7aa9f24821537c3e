cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

find_package(haloport 0.1 REQUIRED COMPONENTS C ${MORE})
add_executable(heat ${EXAMPLES}/c/heat.c)
target_link_libraries(heat PRIVATE haloport::c m)
