#include "core/text.hpp"
#include "machine/cores.hpp"
#include "machine/lines.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>

namespace haloport::topology {

using detail::fail;

namespace {

using Topology = std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)>;

Topology new_topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) fail("hwloc cannot start");
  return {topology, hwloc_topology_destroy};
}

// The first object of a type that contains all of `cpus`. Among NUMA nodes, hwloc lists DRAM first.
int object_holding(const Topology& topology, hwloc_obj_type_t type, hwloc_const_cpuset_t cpus) {
  hwloc_obj_t object = nullptr;
  while ((object = hwloc_get_next_obj_by_type(topology.get(), type, object)) != nullptr) {
    if (hwloc_bitmap_isincluded(cpus, object->cpuset) != 0) return static_cast<int>(object->logical_index);
  }
  return -1;
}

NumaDomain domain_holding(const Topology& topology, hwloc_const_cpuset_t cpus) {
  return {object_holding(topology, HWLOC_OBJ_PACKAGE, cpus),
          object_holding(topology, HWLOC_OBJ_NUMANODE, cpus)};
}

std::vector<NumaDomain> cores_of(const Topology& topology) {
  const int depth = hwloc_get_type_or_below_depth(topology.get(), HWLOC_OBJ_CORE);
  std::vector<NumaDomain> cores;
  hwloc_obj_t core = nullptr;
  while ((core = hwloc_get_next_obj_by_depth(topology.get(), depth, core)) != nullptr) {
    if (hwloc_bitmap_iszero(core->cpuset) == 0) cores.push_back(domain_holding(topology, core->cpuset));
  }
  return cores;
}

// hwloc must not rebind this thread to probe each core, since that would change where its pages are placed.
Topology this_host() {
  Topology topology = new_topology();
#if HWLOC_API_VERSION >= 0x00020500
  hwloc_topology_set_flags(topology.get(), HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
  hwloc_topology_set_cache_types_filter(topology.get(), HWLOC_TYPE_FILTER_KEEP_NONE);
  if (hwloc_topology_load(topology.get()) != 0) topology.reset();
  return topology;
}

Topology topology_in_xml(const std::string& path) {
  std::string text = read_text(path);
  text.erase(0, text.find('<'));  // hwloc's own parser takes nothing before the first tag
  std::erase(text, '\r');
  Topology topology = new_topology();
  if (hwloc_topology_set_xmlbuffer(topology.get(), text.c_str(), static_cast<int>(text.size() + 1)) == 0 &&
      hwloc_topology_load(topology.get()) == 0) {
    return topology;
  }
  if (text.find("<topology version=\"3") != std::string::npos) {
    fail(file_position(path), ": this is version 3 of hwloc's XML, which hwloc " HWLOC_VERSION
                              " cannot read; write it with `lstopo --export-xml-flags v2 node.xml`");
  }
  fail(file_position(path), ": hwloc cannot read it; write it with `lstopo node.xml`");
}

}  // namespace

std::vector<NumaDomain> cores_of_this_host() {
  const Topology topology = this_host();
  if (!topology) fail("hwloc cannot describe this host; give the machine as a spec or a file");
  return cores_of(topology);
}

std::vector<NumaDomain> cores_in_xml(const std::string& path) { return cores_of(topology_in_xml(path)); }

int most_threads_in_a_core(const std::string& path) {
  const Topology topology = path.empty() ? this_host() : topology_in_xml(path);
  int most = 1;
  hwloc_obj_t core = nullptr;
  while (topology && (core = hwloc_get_next_obj_by_type(topology.get(), HWLOC_OBJ_CORE, core)) != nullptr)
    most = std::max(most, hwloc_bitmap_weight(core->cpuset));
  return most;
}

std::optional<NumaDomain> domain_of_this_process() {
  static const Topology topology = this_host();
  const std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> cpus(hwloc_bitmap_alloc(),
                                                                       hwloc_bitmap_free);
  if (!topology || !cpus || hwloc_get_cpubind(topology.get(), cpus.get(), HWLOC_CPUBIND_PROCESS) != 0)
    return std::nullopt;
  hwloc_bitmap_and(cpus.get(), cpus.get(), hwloc_topology_get_topology_cpuset(topology.get()));
  const NumaDomain domain = domain_holding(topology, cpus.get());
  if (domain.numa >= 0) return domain;
  // The process is bound to a package with several NUMA domains, so treat the package as one domain.
  return domain.package >= 0 ? std::optional(NumaDomain{domain.package, -1 - domain.package}) : std::nullopt;
}

}  // namespace haloport::topology
