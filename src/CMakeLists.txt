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
add_library(haloport_objects OBJECT)
haloport_interface(haloport_objects)
if(HALOPORT_MPI)
  find_package(Threads REQUIRED)
  target_link_libraries(haloport_objects PUBLIC rt Threads::Threads)
endif()
target_include_directories(haloport_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(haloport_objects PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                  VISIBILITY_INLINES_HIDDEN ON)

# For ./dev demo, which has to build soon: only the copy kernels are fully optimised.
if(HALOPORT_QUICK_BUILD)
  target_compile_options(haloport_objects PRIVATE -O1)
  set(kernel_options -O3)
endif()

add_library(haloport SHARED)
haloport_library(haloport haloport ${haloport_cxx_symbols})
haloport_interface(haloport)
target_link_libraries(haloport PRIVATE $<BUILD_INTERFACE:haloport_objects>)
haloport_pc(haloport "${PROJECT_DESCRIPTION}" "${pc_mpi_cflags}" "-lhaloport ${pc_mpi_libs}")

foreach(folder core diagnosis machine placement device pack transport comm exchange grid field halo redistribution matrix restart particles)
  add_subdirectory(${folder})
endforeach()
