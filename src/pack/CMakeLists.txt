target_sources(
  haloport_objects
  PRIVATE arithmetic.cpp
          copy.cpp
          device_copy.cpp
          device_lists.cpp
          kernels.cpp
          launch_queue.cpp
          overlap.cpp
          packer.cpp
          slicer.cpp
          thread_team.cpp
          transfer.cpp
          transpose_copy.cpp)

# A copy loop that straddles a cache line of code can take half as long again.
list(APPEND kernel_options $<$<CXX_COMPILER_ID:GNU,Clang>:-falign-loops=32>)
set_source_files_properties(arithmetic.cpp kernels.cpp transpose_copy.cpp TARGET_DIRECTORY haloport_objects
                            PROPERTIES COMPILE_OPTIONS "${kernel_options}")
