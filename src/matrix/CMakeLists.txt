target_sources(
  haloport_objects
  PRIVATE blas.cpp
          gemm.cpp
          gemm_plan.cpp
          local_product.cpp
          matrix.cpp
          matrix_shape.cpp
          shift.cpp
          shift_plan.cpp)

# Our BLAS must not answer the calls of libraries that the program loads later. But MKL's layers find each other only
# among global symbols.
if(BLAS_LIBRARIES MATCHES "mkl_core\\.so")
  target_compile_definitions(haloport_objects PRIVATE HALOPORT_BLAS_GLOBAL)
endif()

# Some BLAS libraries start threads as they load, so only this module links one, and the first product loads it.
if(HALOPORT_BLAS)
  add_library(haloport_blas MODULE blas_module.cpp)
  target_link_libraries(haloport_blas PRIVATE BLAS::BLAS)
  target_compile_features(haloport_blas PRIVATE cxx_std_20)
  target_include_directories(haloport_blas PRIVATE ..)
  set_target_properties(haloport_blas PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:haloport>
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(haloport haloport_blas)
  install(TARGETS haloport_blas LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
