#include "placement/reference.hpp"
#include "support/expect_error.hpp"

#include <hwloc.h>

namespace haloport::test {
namespace {

// Two packages of two NUMA domains of three cores with two threads, less the first core.
std::string uneven_node_xml() {
  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  hwloc_topology_set_synthetic(topology, "package:2 numa:2 core:3 pu:2");
  hwloc_topology_load(topology);
  hwloc_bitmap_t kept = hwloc_bitmap_alloc();
  hwloc_bitmap_set_range(kept, 2, 23);
  hwloc_topology_restrict(topology, kept, 0);
  char* buffer = nullptr;
  int length = 0;
  hwloc_topology_export_xmlbuffer(topology, &buffer, &length, 0);
  std::string xml = buffer;
  hwloc_free_xmlbuffer(topology, buffer);
  hwloc_bitmap_free(kept);
  hwloc_topology_destroy(topology);
  return xml;
}

TEST(NodeXml, GivesPackagesAndNumaDomains) {
  const TextFile file("\xef\xbb\xbf" + uneven_node_xml());
  const Machine machine = Machine::parse("cluster:1x11+1x4").with_node_xml(file.path());
  EXPECT_EQ(Machine::threads_per_core(file.path()), 2);
  EXPECT_EQ(machine.packages(0), (std::vector{5, 6}));
  EXPECT_EQ(machine.numa_domains(0), (std::vector{2, 3, 3, 3}));
  EXPECT_EQ(machine.numa_domains(1), (std::vector{2, 2}));
  EXPECT_EQ(Machine::parse("cluster:1x5").with_node_xml(file.path(), 2).numa_domains(0),
            (std::vector{1, 2, 1, 1}));
  EXPECT_REFUSED(Machine::parse("cluster:1x6").with_node_xml(file.path(), 2), "11 cores", "6 ranks");
}

TEST(NodeXml, SaysWhyHwlocCannotReadIt) {
  const Machine machine = Machine::parse("cluster:1x2");
  EXPECT_REFUSED(machine.with_node_xml(TextFile("<topology version=\"3.0\"></topology>").path()),
                 "version 3");
  EXPECT_REFUSED(machine.with_node_xml(TextFile("cores: 4").path()), "lstopo");
}

}  // namespace
}  // namespace haloport::test
