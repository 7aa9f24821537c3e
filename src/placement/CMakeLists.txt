# Machines and their formats.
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

# Placing a grid on one.
target_sources(
  haloport_objects
  PRIVATE annealer.cpp
          bisection.cpp
          blocks.cpp
          bound.cpp
          choose_grid.cpp
          choose_ranks.cpp
          contest.cpp
          folds.cpp
          launcher_files.cpp
          loads.cpp
          local_search.cpp
          pattern.cpp
          placement.cpp
          run_time.cpp
          seats.cpp
          slicing.cpp
          stretch.cpp
          strips.cpp
          tiles.cpp
          walks.cpp)

if(HALOPORT_HWLOC)
  target_sources(haloport_objects PRIVATE cores_hwloc.cpp)
  target_link_libraries(haloport_objects PRIVATE hwloc::hwloc)
else()
  target_sources(haloport_objects PRIVATE cores_unknown.cpp)
endif()
