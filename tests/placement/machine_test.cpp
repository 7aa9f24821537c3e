#include "placement/machine.hpp"

#include "support/expect_error.hpp"

#include <vector>

namespace haloport::placement {
namespace {

std::vector<int> nodes_of_ranks(const char* spec) {
  const Machine machine = Machine::parse(spec, "the spec");
  std::vector<int> nodes;
  for (int rank = 0; rank < machine.slots(); ++rank) nodes.push_back(machine.node_of(rank));
  return nodes;
}

TEST(Machine, RanksFillItsNodesInOrder) {
  EXPECT_EQ(nodes_of_ranks("cluster:2x3"), (std::vector{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(nodes_of_ranks("Cluster: 2X1 + 1x3"), (std::vector{0, 1, 2, 2, 2}));
  EXPECT_EQ(nodes_of_ranks("torus:2x2/2"), (std::vector{0, 0, 1, 1, 2, 2, 3, 3}));
  EXPECT_EQ(nodes_of_ranks("mesh:3"), (std::vector{0, 1, 2}));
}

TEST(Machine, RefusesSpecsThatMakeNoSense) {
  for (const char* spec :
       {"cluster:", "cluster:4", "cluster:0x4", "cluster:2x-1", "cluster:2x3+", "ring:4", "torus:2x2/2/2",
        "torus:2x2x2x2x2x2x2x2x2", "cluster:99999999x99999999", "mesh:99999x99999x99999x99999"}) {
    EXPECT_REFUSED(Machine::parse(spec, "the spec"), "the spec", spec);
  }
}

}  // namespace
}  // namespace haloport::placement
