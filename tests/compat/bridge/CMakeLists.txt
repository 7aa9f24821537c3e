# As in Bridge++: the folder is Communicator/MPI, and each file is compiled by itself, as C++11.
set(front ${PROJECT_SOURCE_DIR}/compat/bridge)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/Communicator)
file(CREATE_LINK ${front} ${CMAKE_CURRENT_BINARY_DIR}/Communicator/MPI SYMBOLIC)
file(GLOB front_sources CONFIGURE_DEPENDS ${front}/*.cpp)

add_executable(bridge_host channels.cpp host.cpp transfers.cpp ${front_sources})
set_target_properties(bridge_host PROPERTIES CXX_STANDARD 11 CXX_STANDARD_REQUIRED ON UNITY_BUILD OFF)
target_compile_definitions(bridge_host PRIVATE USE_MPI ENABLE_MULTI_INSTANCE)
target_include_directories(bridge_host PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bridge_host PRIVATE haloport::c)
target_link_options(bridge_host PRIVATE LINKER:--wrap=haloport_comm_abort)
add_dependencies(bridge_host haloport_reorder)
if(HALOPORT_OPENMP)
  target_link_libraries(bridge_host PRIVATE OpenMP::OpenMP_CXX)
else()
  target_compile_options(bridge_host PRIVATE -Wno-unknown-pragmas)
endif()

list(APPEND launch_environment OMP_WAIT_POLICY=passive)
set(host $<TARGET_FILE:bridge_host>)
add_job(bridge.alone RANKS 1 LINES 1 "world rank 0 is rank 0 of 1 in instance 0" COMMAND ${host} own_mpi)
add_job(bridge.pair RANKS 2 COMMAND ${host} own_mpi_left_running)
add_job(bridge.shuffled RANKS 6 ENV HALOPORT_SHUFFLE=1 COMMAND ${host})
# Also a program that uses Haloport under the reordering library.
add_job(bridge.two_nodes RANKS 8 ENV HALOPORT_MACHINE=cluster:2x4
        COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/../preload.sh $<TARGET_FILE:haloport_reorder> ${host})
add_job(bridge.three_ranks RANKS 3 FAILS LINES + "of 3 ranks divides the lattice 4x4x4x8" COMMAND ${host} three_ranks)
add_job(bridge.abort RANKS 2 FAILS LINES 1 "world rank 1: Communicator::abort was called" COMMAND ${host} abort)
