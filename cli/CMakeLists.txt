add_executable(haloport_command main.cpp check.cpp links.cpp machine.cpp output.cpp picture.cpp plan.cpp plan_blocks.cpp plan_spec.cpp)
target_link_libraries(haloport_command PRIVATE haloport CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
if(HALOPORT_MPI)
  target_sources(haloport_command PRIVATE bench.cpp cores.cpp)
  target_link_libraries(haloport_command PRIVATE haloport_bench)
else()
  target_sources(haloport_command PRIVATE without_mpi.cpp)
endif()

# The parser is slow to compile, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(haloport_command PROPERTIES OUTPUT_NAME haloport INSTALL_RPATH "${haloport_origin}/${bin_to_lib}"
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS haloport_command)
