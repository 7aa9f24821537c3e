add_library(haloport_reorder SHARED cartesian.cpp dims.cpp errors.cpp fortran.cpp job.cpp mpix.cpp)
haloport_library(haloport_reorder reorder MPI_* mpi_* MPIX_* PMI_*)
# Not every mpi.h marks its functions as visible. The patterns above hide the rest.
set_target_properties(haloport_reorder PROPERTIES CXX_VISIBILITY_PRESET default)
set(fronts ${CMAKE_INSTALL_INCLUDEDIR}/haloport/fronts)
target_include_directories(
  haloport_reorder
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${fronts}>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Linked directly, haloport::haloport would have to be imported, which a project without C++ cannot do.
add_library(haloport_behind_reorder INTERFACE)
target_link_libraries(haloport_behind_reorder INTERFACE haloport ${CMAKE_DL_LIBS})
target_link_libraries(haloport_reorder PUBLIC $<BUILD_INTERFACE:MPI::MPI_CXX>
                      PRIVATE $<BUILD_INTERFACE:haloport_behind_reorder>)
target_compile_definitions(haloport_reorder PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

install(TARGETS haloport_reorder EXPORT haloport-Reorder)
install(FILES include/mpix.h DESTINATION ${fronts})
haloport_pc(haloport-reorder "Placement behind MPI_Cart_create, and the MPIX_ torus functions"
            "-I\${includedir}/haloport/fronts ${pc_mpi_cflags}" "-lhaloport_reorder ${pc_mpi_libs}")
