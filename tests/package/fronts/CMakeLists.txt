cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES C)

find_package(haloport REQUIRED COMPONENTS Reorder)
add_executable(where where.c)
target_link_libraries(where PRIVATE haloport::reorder)
