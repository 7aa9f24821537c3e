configure_file(../include/haloport/build.h.in ${PROJECT_BINARY_DIR}/include/haloport/build.h)

# What any user of the public headers needs.
function(haloport_interface target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(
    ${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                     $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(HALOPORT_MPI)
    target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
    target_compile_definitions(${target} PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  endif()
endfunction()

# The shared library hides its insides, so tests of those link the objects instead.
add_library(
  haloport_objects OBJECT
  core/accumulator.cpp
  core/checks.cpp
  core/long_number.cpp
  core/memory.cpp
  core/reducer.cpp
  core/settings.cpp
  core/text.cpp
  diagnosis/profile.cpp
  diagnosis/report.cpp
  transport/trading_edge.cpp
  transport/wait.cpp
  transport/channel_end.cpp
  transport/fallback.cpp
  comm/agreement.cpp
  comm/check_numbers.cpp
  comm/comm.cpp
  comm/distribute.cpp
  comm/edges.cpp
  comm/ensemble.cpp
  comm/node_team.cpp
  comm/point_to_point.cpp
  comm/port.cpp
  comm/queue.cpp
  comm/reduce.cpp
  comm/rendezvous.cpp
  comm/session.cpp
  comm/signature.cpp
  comm/signed_message.cpp
  comm/sites.cpp
  comm/two_levels.cpp
  comm/whereabouts.cpp
  comm/wiring.cpp)
add_subdirectory(placement)
add_subdirectory(grid)
add_subdirectory(halo)

if(HALOPORT_MPI)
  target_sources(
    haloport_objects
    PRIVATE transport/mpi/alarm.cpp
            transport/mpi/calls.cpp
            transport/mpi/channel_book.cpp
            transport/mpi/collectives.cpp
            transport/mpi/communicators.cpp
            transport/mpi/handshake.cpp
            transport/mpi/hotline.cpp
            transport/mpi/lifetime.cpp
            transport/mpi/link.cpp
            transport/mpi/mailbox.cpp
            transport/mpi/messages.cpp
            transport/mpi/mpi_channel.cpp
            transport/mpi/mpi_group.cpp
            transport/mpi/peer_notes.cpp
            transport/mpi/reductions.cpp
            transport/mpi/runtime.cpp
            transport/mpi/subgroups.cpp
            transport/mpi/switchboard.cpp
            transport/mpi/watchdog.cpp
            transport/shared/block_pool.cpp
            transport/shared/segment.cpp
            comm/comm_mpi.cpp)
  find_package(Threads REQUIRED)
  target_link_libraries(haloport_objects PUBLIC rt Threads::Threads)
else()
  target_sources(haloport_objects PRIVATE transport/serial/serial.cpp)
endif()

haloport_interface(haloport_objects)
target_include_directories(haloport_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(haloport_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                  VISIBILITY_INLINES_HIDDEN ON)

add_library(haloport SHARED)
haloport_library(haloport haloport ${haloport_cxx_symbols})
haloport_interface(haloport)
target_link_libraries(haloport PRIVATE $<BUILD_INTERFACE:haloport_objects>)
haloport_pc(haloport "${PROJECT_DESCRIPTION}" "${pc_mpi_cflags}" "-lhaloport ${pc_mpi_libs}")

add_subdirectory(redistribution)
add_subdirectory(matrix)
add_subdirectory(restart)
