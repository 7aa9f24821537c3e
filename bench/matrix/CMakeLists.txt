if(NOT HALOPORT_BLAS OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
haloport_part(HALOPORT_SCALAPACK "comparisons with ScaLAPACK" ScaLAPACK)
if(NOT HALOPORT_SCALAPACK)
  return()
endif()

# The BLAS comes first, so that ScaLAPACK calls the same one as Haloport.
add_library(haloport_scalapack INTERFACE)
target_include_directories(haloport_scalapack INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(haloport_scalapack INTERFACE haloport BLAS::BLAS ${ScaLAPACK_LIBRARY})

if(HALOPORT_COMMAND)
  add_executable(matrix_bench matrix_bench.cpp)
  target_link_libraries(matrix_bench PRIVATE haloport_bench haloport_scalapack fmt::fmt)
endif()
