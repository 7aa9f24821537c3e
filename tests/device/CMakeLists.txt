find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()
include(Targets.cmake)
target_link_libraries(device_tests PRIVATE options_reference reference)

string(JOIN : library_path ${stand_in_folder} $ENV{LD_LIBRARY_PATH})
set(with_stand_in LD_LIBRARY_PATH=${library_path})
set(with_stand_in ${with_stand_in} PARENT_SCOPE)

set(run COMMAND $<TARGET_FILE:device_tests>)
add_job(device.alone RANKS 1 ENV ${with_stand_in} ${run})
add_job(device.ipc RANKS 4 ENV ${with_stand_in} "TEST_MEDIUM=with CUDA IPC" ${run})
add_job(device.no_ipc RANKS 3 ENV ${with_stand_in} STAND_IN_HAS_NO_IPC=1 "TEST_MEDIUM=pinned host memory, since CUDA IPC has failed" ${run})
add_job(device.mpi RANKS 3 ENV ${with_stand_in} HALOPORT_TRANSPORT=mpi "TEST_MEDIUM=MPI, with pinned host memory" ${run})
add_job(device.gpu_aware_mpi RANKS 3 ENV ${with_stand_in} HALOPORT_TRANSPORT=mpi HALOPORT_DEVICE_MPI=1 STAND_IN_HOST_ACCESS=1
        "TEST_MEDIUM=(MPI)" ${run} --gtest_filter=-*PlansGiveTheirMemoryBack)
add_job(device.two_nodes RANKS 4 ENV ${with_stand_in} HALOPORT_MACHINE=cluster:2x2 HALOPORT_CHECK=1 HALOPORT_POISON=1 HALOPORT_PROFILE=1
        LINES + "haloport: profile" ${run} --gtest_filter=Device.*)

set(disabled ${run} --gtest_also_run_disabled_tests)
add_job(device.catches_a_host_read RANKS 1 ENV ${with_stand_in} FAILS LINES 1 "RUN.*HostRead" 0 "Failure"
        ${disabled} --gtest_filter=*HostRead)
add_job(device.catches_an_overrun RANKS 1 ENV ${with_stand_in} FAILS LINES 1 "a kernel reaches beyond its allocation"
        ${disabled} --gtest_filter=*Overrun)
add_job(device.stub RANKS 1 ENV ${with_stand_in} STAND_IN_IS_THE_STUB=1 LINES 1 "PASSED.*1 test" ${disabled} --gtest_filter=*Stub.*)

find_package(CUDAToolkit QUIET)
if(NOT CUDAToolkit_FOUND)
  haloport_report("tests with CUDA's toolkit" "off (needs nvcc)")
  return()
endif()
add_test(NAME device.declarations COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${library_source}
                                          "-isystem$<JOIN:${CUDAToolkit_INCLUDE_DIRS},;-isystem>" ${CMAKE_CURRENT_SOURCE_DIR}/declarations.cpp
         COMMAND_EXPAND_LISTS)
add_test(NAME device.every_architecture COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble.sh ${CUDAToolkit_BIN_DIR} ${library_source}/device/kernels.ptx)
add_test(NAME device.headers_under_nvcc
         COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -DOMPI_SKIP_MPICXX
                 -DMPICH_SKIP_MPICXX "-I$<JOIN:$<TARGET_PROPERTY:haloport,INCLUDE_DIRECTORIES>,;-I>" -c -o heat.o
                 ${PROJECT_SOURCE_DIR}/examples/cuda/heat.cu
         COMMAND_EXPAND_LISTS)
