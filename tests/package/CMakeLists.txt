set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
add_test(NAME package.install_and_build COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_consumers.sh ${CMAKE_COMMAND}
                                                ${CMAKE_CXX_COMPILER} ${PROJECT_BINARY_DIR} ${work})
set_tests_properties(package.install_and_build PROPERTIES FIXTURES_SETUP package)

if(HALOPORT_MPI)
  set(ranks 3)
else()
  set(ranks 1)
endif()
add_job(package.cmake RANKS ${ranks} LINES 1 "ghost 11, sum 66" COMMAND ${work}/cmake/consumer)
add_job(package.pkg_config RANKS ${ranks} LINES 1 "ghost 11, sum 66" COMMAND ${work}/pkg_config_consumer)
set_tests_properties(package.cmake package.pkg_config PROPERTIES FIXTURES_REQUIRED package)

if(HALOPORT_HDF5 AND HALOPORT_BLAS)
  # The columns of 0 to 8 sum to 9, 12, 15 and the rows to 3, 12, 21.
  set(right RANKS ${ranks} LINES 1 "the square sums to 486")
  add_job(package.cmake_parts ${right} COMMAND ${work}/cmake/parts ${work}/cmake.h5)
  add_job(package.pkg_config_parts ${right} COMMAND ${work}/pkg_config_parts ${work}/pkg_config.h5)
  set_tests_properties(package.cmake_parts package.pkg_config_parts PROPERTIES FIXTURES_REQUIRED package)
endif()

if(HALOPORT_COMMAND)
  add_job(package.command RANKS 1 LINES 1 ${PROJECT_VERSION} COMMAND ${work}/moved/${CMAKE_INSTALL_BINDIR}/haloport --version)
  set_tests_properties(package.command PROPERTIES FIXTURES_REQUIRED package)
endif()

# Only for the linter, which needs a compile command.
add_library(consumer_source OBJECT EXCLUDE_FROM_ALL consumer/consumer.cpp consumer/parts.cpp)
set_target_properties(consumer_source PROPERTIES UNITY_BUILD OFF)
target_link_libraries(consumer_source PRIVATE haloport)
