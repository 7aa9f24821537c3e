#include "machine/detection.hpp"

#include "placement/reference.hpp"
#include "placement/run_time.hpp"

#include <haloport/route.hpp>

namespace haloport::placement {
namespace {

using Names = std::vector<std::string>;

std::string lone_host(const char* name) { return host_report(name, "", ""); }

Machine two_hosts(const std::string& reports) {
  return machine_from(model_of_job(std::vector<RankPosition>{{0}, {1}}, reports));
}

TEST(Detection, GroupsRanksByHostAndThenByDomain) {
  // Ranks go to two hosts in turn, and on host a to two packages in turn. On b one rank is unbound.
  const std::vector<RankPosition> ranks{{0, {1, 2}}, {1, {0, 0}}, {0, {0, 0}}, {1, {1, 2}},
                                        {0, {1, 3}}, {1},         {0, {0, 0}}};
  const Machine machine = machine_from(model_of_job(ranks, lone_host("a") + lone_host("b")));
  EXPECT_EQ((Names{machine.host(0), machine.host(1)}), (Names{"a", "b"}));
  EXPECT_EQ(machine.packages(0), (std::vector{2, 2}));
  EXPECT_EQ(machine.numa_domains(0), (std::vector{2, 1, 1}));
  EXPECT_EQ(machine.numa_domains(1), std::vector{3});
  const std::vector<Place> places{{0, 2}, {1, 0}, {0, 0}, {1, 1}, {0, 3}, {1, 2}, {0, 1}};
  for (int rank = 0; const Place& place : places) EXPECT_EQ(machine.place(rank++), place);
}

TEST(Detection, TakesSwitchesFromSlurmsAddresses) {
  const char* const pattern = "switch.switch.switch.node";
  const Machine machine = two_hosts(host_report("a", "top[0-1].mid.s0.a.site", pattern) +
                                    host_report("b", "top[0-1]..s1.b", pattern));
  EXPECT_EQ(machine.switches(0), (Names{"s0", "mid", "top0"}));
  EXPECT_EQ(machine.switches(1), (Names{"s1", "top0"}));
  EXPECT_EQ(machine.distance(0, 1), 4);
  EXPECT_EQ(machine.doubt(), "");
}

TEST(Detection, KeepsDotsInTheNamesOfSwitches) {
  // Slurm's name for a node need not be the host's.
  for (const char* node : {"n", "other", "n.site"}) {
    const Machine machine = two_hosts(host_report("n", std::string("a.ib.") + node, "switch.node") +
                                      host_report("m", "b.ib.m", "switch.node"));
    EXPECT_EQ(machine.switches(0), Names{"a.ib"});
    EXPECT_EQ(machine.switches(1), Names{"b.ib"});
    EXPECT_EQ(machine.doubt(), "");
  }
  const char* const pattern = "switch.switch.node";
  const Machine machine =
      two_hosts(host_report("n", "top.ib.a.ib.n", pattern) + host_report("m", "top.ib.b.ib.m", pattern));
  EXPECT_EQ(machine.distance(0, 1), 3);
  EXPECT_NE(machine.doubt().find("topology.conf"), std::string::npos);
}

TEST(Detection, TakesTheNodesPartOfAnAddressFromSlurmsNameForIt) {
  const Machine machine = two_hosts(host_report("h0", "a.n0.site", "switch.node", "n0.site") +
                                    host_report("h1", "b.ib.10.0.0.2", "switch.node", "10.0.0.2"));
  EXPECT_EQ(machine.switches(0), Names{"a"});
  EXPECT_EQ(machine.switches(1), Names{"b.ib"});
  EXPECT_EQ(machine.doubt(), "");
}

TEST(Detection, TakesATorusOrARingForOneSwitch) {
  for (const auto& [first, second, pattern] : {std::array{"t:0:0:0.a", "t:0:1:2.b", "torus:x:y:z.node"},
                                               std::array{"t:0.a", "t:5.b", "ring:index.node"}}) {
    const Machine machine = two_hosts(host_report("a", first, pattern) + host_report("b", second, pattern));
    EXPECT_EQ(machine.switches(1), Names{"t"});
    EXPECT_EQ(machine.distance(0, 1), 1);
    EXPECT_NE(machine.doubt().find("HALOPORT_MACHINE"), std::string::npos);
  }
}

TEST(Detection, DropsWhatDoesNotTellNodesApart) {
  const std::string first = host_report("a", "s0.a", "switch.node");
  for (const std::string& second :
       {host_report("b", "s0.a", "switch.node"), lone_host("b"), host_report("b", "s[.b", "switch.node")}) {
    const Machine machine = two_hosts(first + second);
    EXPECT_EQ(machine.switches(0), Names());
    EXPECT_NE(machine.doubt().find("SLURM_TOPOLOGY_ADDR"), std::string::npos);
  }
  // A machine file could not hold these names.
  for (const char* second : {"a", "b=c", ""}) {
    const Machine machine = two_hosts(lone_host("a") + lone_host(second));
    EXPECT_EQ(machine.host(0), "");
    EXPECT_EQ(Machine::parse(test::TextFile(machine.file_text()).path()).nodes(), 2);
  }
}

TEST(RunTime, KeepsNeighboursWithinANumaDomain) {
  // The launcher binds ranks to two domains in turn.
  const Machine job = test::machine_file("nodes 1 slots=6 numa=3,3\nlaunch 0 3 1 4 2 5");
  ASSERT_TRUE(has_structure(job));
  const Renumbering order = renumber(job, {.ranks = {0}, .periodic = {false}, .bytes = {1}}, "Grid");
  EXPECT_EQ(order.new_rank[0], 0);
  for (int rank = 0; rank < 6; ++rank) EXPECT_EQ(order.new_rank[rank] / 3, rank % 2);
}

TEST(RunTime, AShuffleMovesEveryRankButTheFirst) {
  for (int size = 1; size < 30; ++size) {
    const Renumbering order = shuffled({size}, size, 5);
    EXPECT_TRUE(std::ranges::is_permutation(order.new_rank, first_numbers(size)));
    for (int rank = 0; rank < size; ++rank) EXPECT_EQ(order.new_rank[rank] == rank, rank == 0 || size == 2);
  }
  EXPECT_NE(shuffled({20}, 20, 1).new_rank, shuffled({20}, 20, 2).new_rank);
  EXPECT_EQ(std::ranges::count(shuffled({3, 4}, 20, 1).new_rank, no_rank), 8);
}

}  // namespace
}  // namespace haloport::placement
