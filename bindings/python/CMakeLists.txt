# The package is typed Python over the private module _core. The build tree has a copy in python/.
set(package ${PROJECT_BINARY_DIR}/python/haloport)

# nanobind's own sources are not written for our warnings.
get_directory_property(our_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(
  haloport_python NB_SUPPRESS_WARNINGS
  core/blocks.cpp
  core/particles.cpp
  core/collective.cpp
  core/comm.cpp
  core/exact_sum.cpp
  core/field.cpp
  core/files.cpp
  core/generated/specs.cpp
  core/grid.cpp
  core/halo.cpp
  core/index_map.cpp
  core/matrix.cpp
  core/module.cpp
  core/placement.cpp
  core/ports.cpp
  core/redistribution.cpp
  core/session.cpp
  core/call_lock.cpp)
if(TARGET nanobind-static)
  target_compile_options(nanobind-static PRIVATE -O1)
  set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD ON)
endif()
target_compile_options(haloport_python PRIVATE ${our_options})
target_compile_definitions(
  haloport_python PRIVATE HALOPORT_MPI_COMPILER="$<$<BOOL:${HALOPORT_MPI}>:${MPI_CXX_COMPILER}>"
                          HALOPORT_HAS_BLAS=$<BOOL:${HALOPORT_BLAS}> HALOPORT_HAS_HDF5=$<BOOL:${HALOPORT_HDF5}>)
target_include_directories(haloport_python PRIVATE core)
target_link_libraries(haloport_python PRIVATE haloport_arrays haloport_c)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/haloport haloport/*.py haloport/*.pyi haloport/py.typed)
list(TRANSFORM sources PREPEND ${package}/ OUTPUT_VARIABLE copies)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/haloport/)
add_custom_command(OUTPUT ${copies} DEPENDS ${sources} COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
                   COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${package} COMMENT "Copying the Python package" VERBATIM)
add_custom_target(haloport_python_sources DEPENDS ${copies})
add_dependencies(haloport_python haloport_python_sources)

# In a wheel the whole prefix is the package's folder.
if(SKBUILD)
  set(destination .)
else()
  set(HALOPORT_PYTHON_INSTALL_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
      CACHE STRING "Where the Python package goes, below the prefix")
  set(destination ${HALOPORT_PYTHON_INSTALL_DIR}/haloport)
endif()
cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} NORMALIZE OUTPUT_VARIABLE full_destination)
file(RELATIVE_PATH to_lib ${full_destination} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(
  haloport_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                             INSTALL_RPATH ${haloport_origin}/${to_lib} INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS haloport_python DESTINATION ${destination})
install(FILES ${sources} DESTINATION ${destination})
