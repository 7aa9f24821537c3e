target_sources(
  haloport_objects
  PRIVATE detection.cpp
          host_list.cpp
          hosts.cpp
          launch_order.cpp
          lines.cpp
          machine.cpp
          machine_file.cpp
          model.cpp
          spec.cpp
          topology_conf.cpp)

if(HALOPORT_HWLOC)
  target_sources(haloport_objects PRIVATE cores_hwloc.cpp)
  target_link_libraries(haloport_objects PRIVATE hwloc::hwloc)
else()
  target_sources(haloport_objects PRIVATE cores_unknown.cpp)
endif()

if(HALOPORT_YAML)
  target_sources(haloport_objects PRIVATE topology_yaml.cpp)
  # The target has its namespace from version 0.8 on.
  target_link_libraries(haloport_objects PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
else()
  target_sources(haloport_objects PRIVATE without_yaml.cpp)
endif()
