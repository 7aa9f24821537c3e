cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

include(CTest)
add_subdirectory(../../.. haloport)
add_executable(consumer ../cxx/consumer.cpp)
target_link_libraries(consumer PRIVATE haloport::haloport)

foreach(ours unit_tests rank_tests heat haloport_command)
  if(TARGET ${ours})
    message(FATAL_ERROR "Adding Haloport's folder has brought its ${ours}")
  endif()
endforeach()
