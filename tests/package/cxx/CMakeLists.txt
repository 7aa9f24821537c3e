cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

find_package(haloport REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE haloport::haloport)

if(TARGET haloport::hdf5)
  add_executable(parts parts.cpp)
  target_link_libraries(parts PRIVATE haloport::hdf5)
endif()
