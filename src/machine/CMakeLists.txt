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
