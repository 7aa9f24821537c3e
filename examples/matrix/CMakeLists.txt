add_executable(fox fox.cpp)
target_link_libraries(fox PRIVATE haloport)
