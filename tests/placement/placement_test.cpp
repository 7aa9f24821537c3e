#include "placement/reference.hpp"
#include "support/expect_error.hpp"
#include "support/random.hpp"

#include <haloport/route.hpp>

#include <functional>
#include <numeric>
#include <set>

namespace haloport::test {
namespace {

std::string number_up_to(Random& random, std::int64_t most) {
  return std::to_string(random.between(1, most));
}

// A cluster, a tree with nodes at any level, or a torus; often with gaps, and launched out of order.
Machine random_machine(Random& random, std::int64_t nodes, std::int64_t slots) {
  std::string text;
  const std::int64_t kind = random.between(0, 2);
  const std::int64_t switches = kind == 1 ? random.between(1, 5) : 0;
  for (std::int64_t at = 1; at <= switches; ++at)
    text += "switch s" + std::to_string(at) +
            (at > 1 && !random.one_in(4) ? " parent=s" + number_up_to(random, at - 1) : "") + "\n";
  if (kind == 2) {
    std::int64_t volume = 1;
    for (std::int64_t axes = random.between(1, 4); axes > 0; --axes) {
      const std::int64_t extent = random.between(1, std::min<std::int64_t>(nodes / volume, 6));
      text += (text.empty() ? "torus " : "x") + std::to_string(extent) + (random.one_in(3) ? "m" : "");
      volume *= extent;
    }
    text += "\n";
    nodes = volume;
  }
  const bool equal = random.one_in(2);
  for (std::int64_t node = 0; node < nodes; ++node) {
    const std::int64_t here = equal ? slots : random.between(1, slots);
    const std::int64_t first = random.between(1, here);
    text += "nodes 1 slots=" + std::to_string(here) +
            (switches > 0 ? " switch=s" + number_up_to(random, switches) : "");
    text += first < here && random.one_in(2)
                ? " numa=" + std::to_string(first) + "," + std::to_string(here - first) + "\n"
                : "\n";
  }
  const Machine machine = machine_file(text);
  std::vector<int> ranks(static_cast<std::size_t>(machine.slots()));
  std::iota(ranks.begin(), ranks.end(), 0);
  if (random.one_in(3)) random.shuffle(ranks);
  if (random.one_in(4)) ranks.resize((ranks.size() * 3 + 3) / 4);
  return machine.subset(ranks);
}

PlacementSpec random_spec(Random& random, int slots) {
  PlacementSpec spec{.traffic = random.one_in(4) ? Traffic::transpose : Traffic::halo,
                     .bytes = {},
                     .numbering = random.one_in(3) ? Order::column_major : Order::row_major,
                     .leave_out = true,
                     .seed = random.bits()};
  const bool cells = random.one_in(2);
  std::int64_t room = slots;
  for (std::int64_t axes = random.between(1, 4); axes > 0; --axes) {
    const std::int64_t extent = axes == 1 ? room : random.between(1, std::min<std::int64_t>(room, 6));
    room /= extent;
    spec.ranks.push_back(extent);
    spec.periodic.push_back(random.one_in(2));
    spec.bytes.push_back(random.pick({1, 1, 1, 3, 0}));
    if (cells) spec.cells.push_back(random.between(1, 5 * extent));
  }
  return spec;
}

std::string described(const Machine& machine, const PlacementSpec& spec) {
  return machine.file_text() + "ranks " + to_string(spec.ranks) + ", cells " + to_string(spec.cells) +
         ", periodic " + to_string(spec.periodic) + ", bytes " + to_string(spec.bytes) +
         (spec.traffic == Traffic::halo ? "" : ", transposes");
}

std::vector<int> launch_ranks(const Placement& placement) {
  std::vector<int> ranks(static_cast<std::size_t>(placement.size()));
  for (int rank = 0; int& launched : ranks) launched = placement.launch_rank(rank++);
  return ranks;
}

void expect_sound(const Placement& placement, const std::vector<Flow>& flows) {
  std::set<int> taken;
  for (int rank = 0; rank < placement.size(); ++rank) {
    const int launched = placement.machine().rank_at(placement.place(rank));
    EXPECT_TRUE(launched != no_rank && launched == placement.launch_rank(rank) &&
                taken.insert(launched).second)
        << rank;
  }
  const Loads reported = placement.loads();
  const Loads counted = counted_loads(placement, flows);
  const double slack = 1e-9 * (1 + counted.cost + counted.between_domains);
  EXPECT_NEAR(reported.cost, counted.cost, slack);
  EXPECT_NEAR(reported.busiest_node, counted.busiest_node, slack);
  EXPECT_NEAR(*reported.busiest_link, *counted.busiest_link, slack);
  EXPECT_NEAR(reported.between_domains, counted.between_domains, slack);
  EXPECT_LE(placement.lower_bound(), counted.cost + slack);
}

// Tries every assignment that could still be the cheapest.
double least_cost_of_all(const Machine& machine, int size, const std::vector<Flow>& flows) {
  std::map<std::pair<int, int>, int> hops;
  for (int a = 0; a < machine.nodes(); ++a) {
    for (int b = 0; b < machine.nodes(); ++b) hops[{a, b}] = hops_between(machine, a, b);
  }
  std::vector<int> nodes;
  double least = 1e300;
  const std::function<void(double)> extend = [&](double cost) {
    if (std::ssize(nodes) == size) least = std::min(least, cost);
    for (int node = 0; node < machine.nodes() && cost < least; ++node) {
      if (std::ranges::count(nodes, node) == machine.slots(node)) continue;
      nodes.push_back(node);
      double more = 0;
      for (const Flow& flow : flows) {
        if (std::max(flow.from, flow.to) + 1 == std::ssize(nodes))
          more += flow.bytes * hops[{nodes.begin()[flow.from], nodes.begin()[flow.to]}];
      }
      extend(cost + more);
      nodes.pop_back();
    }
  };
  extend(0);
  return least;
}

double cost_on(const char* machine, const PlacementSpec& spec) {
  return Placement(Machine::parse(machine), spec).loads().cost;
}

TEST(Placement, IsOneToOneAndCountsItsLoadsRightly) {
  for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    Random random(seed);
    const Machine machine = random_machine(random, random.between(1, 30), random.pick({1, 1, 2, 4, 6, 9}));
    PlacementSpec spec = random_spec(random, machine.slots());
    spec.keep_first = random.one_in(2);
    spec.effort = 0.003;
    SCOPED_TRACE(described(machine, spec));
    const Placement placement(machine, spec);
    expect_sound(placement, flows_of(spec));
    expect_sound(placement.unplaced(), flows_of(spec));
    EXPECT_LE(placement.loads().cost, placement.unplaced().loads().cost * (1 + 1e-9));
    EXPECT_TRUE(!spec.keep_first || placement.launch_rank(0) == 0);
    EXPECT_EQ(launch_ranks(placement), launch_ranks(Placement(machine, spec)));
  }
}

TEST(Placement, EqualsAnExhaustiveSearchOnTinyCases) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::int64_t slots = random.between(1, 3);
    const Machine machine = random_machine(random, slots == 1 ? 8 : 10 / slots, slots);
    PlacementSpec spec = random_spec(random, machine.slots());
    for (int axis = 0; axis < spec.cells.size(); ++axis) spec.cells[axis] *= spec.ranks[axis];
    spec.effort = 0.2;
    SCOPED_TRACE(described(machine, spec));
    const Placement placement(machine, spec);
    const double least = least_cost_of_all(machine, placement.size(), flows_of(spec));
    EXPECT_NEAR(placement.loads().cost, least, 1e-9 * least);
    EXPECT_LE(placement.lower_bound(), least * (1 + 1e-9));
  }
}

TEST(Placement, PutsEveryNeighbourOneHopAwayWhereThatCanBeDone) {
  struct Case {
    const char* machine;
    Index ranks;
    bool periodic;
    const char* strategy;
  };
  for (const Case& known :
       {Case{"mesh:3x5x7", {105}, false, "snake"}, Case{"mesh:4x5x3", {60}, true, "snake"},
        Case{"torus:3x5", {15}, true, "snake"}, Case{"torus:4x6x8", {8, 4, 6}, true, "no fold"},
        Case{"torus:4x4x4", {8, 8}, true, "fold"}, Case{"torus:4x4x4", {8, 4}, true, "fold"},
        Case{"mesh:2x2x2x2x2x2x2x2", {16, 16}, true, "fold"}}) {
    SCOPED_TRACE(known.machine);
    const PlacementSpec spec{.ranks = known.ranks,
                             .periodic = PerAxis<bool>::filled(known.ranks.size(), known.periodic),
                             .leave_out = true,
                             .effort = 0};
    const Placement placement(Machine::parse(known.machine), spec);
    expect_sound(placement, flows_of(spec));
    EXPECT_EQ(placement.loads().cost, static_cast<double>(flows_of(spec).size()));
    EXPECT_EQ(placement.strategy(), known.strategy);
  }
}

TEST(Placement, StretchesAGridThatNoFoldFits) {
  // Neighbours stay within two hops on average, however large the grid.
  for (const auto& [machine, side] : {std::pair{"torus:8x8x8", 22}, {"torus:32x32x32", 180}}) {
    const Placement placement(Machine::parse(machine),
                              {.ranks = {side, side}, .leave_out = true, .effort = 0});
    EXPECT_EQ(placement.strategy(), "stretched fold");
    EXPECT_LT(placement.loads().cost / (2 * side * (side - 1)), 2) << machine;
  }
}

TEST(Placement, MixesShapesWhereNoBlockDivides) {
  // Bands of 3x4 and of 4x3 ranks: each node has the least perimeter, 14, and the walls cost nothing.
  EXPECT_EQ(cost_on("cluster:7x12", {.ranks = {7, 12}, .effort = 0}), (7 * 14 - 2 * (7 + 12)) / 2);
}

TEST(Placement, KeepsBlocksOfNodesUnderOneSwitch) {
  std::string text = "switch a\nswitch b\nswitch c\nswitch d\n";
  for (int node = 0; node < 16; ++node)
    text += std::string("nodes 1 slots=4 switch=") + "abcd"[node % 4] + "\n";
  // 2x2 ranks on a node and 4x4 under a leaf: 48 links between nodes, of which 16 pass two more switches.
  const Placement placement(machine_file(text), {.ranks = {8, 8}, .effort = 0});
  EXPECT_EQ(placement.loads().cost, 48 + 2 * 16);
  EXPECT_EQ(placement.lower_bound(), 48 + 2 * 16);
}

TEST(Placement, KeepsLinesTogetherForTransposes) {
  const Placement placement(Machine::parse("cluster:16x16"),
                            {.ranks = {16, 16}, .traffic = Traffic::transpose, .bytes = {2, 1}, .effort = 0});
  for (int rank = 0; rank < 256; ++rank)
    EXPECT_EQ(placement.place(rank).node, placement.place(rank % 16).node);
}

TEST(Placement, DividesANodeBetweenItsNumaDomains) {
  const Placement placement(machine_file("nodes 1 slots=64 packages=32,32 numa=16,16,16,16"),
                            {.ranks = {8, 8}});
  EXPECT_EQ(placement.unplaced().loads().between_domains, 3 * 8);
  EXPECT_EQ(placement.loads().between_domains, 2 * 8);
}

TEST(Placement, MovesNothingOnOneNodeWithOneDomain) {
  const Placement placement(machine_file("nodes 1 slots=16 packages=4,4,4,4\nlaunch 3 9 0-2"),
                            {.ranks = {4, 4}});
  for (int rank = 0; rank < 16; ++rank) EXPECT_EQ(placement.launch_rank(rank), rank);
}

TEST(Placement, ChoosesTheGridForTheMachine) {
  EXPECT_EQ(choose_ranks(Machine::parse("torus:8x8x8/4"), {.ranks = {0, 0, 0}, .periodic = true}),
            (Index{16, 16, 8}));
  EXPECT_EQ(choose_ranks(Machine::parse("torus:8x8x8/4"), {.ranks = {8, 0, 0}, .periodic = true}),
            (Index{8, 16, 16}));
  // Alone, the domain prefers the squarest grid. On a mesh, that would stretch some links.
  EXPECT_EQ(choose_ranks(Machine::parse("cluster:1x36"), {.cells = {360, 400}}), (Index{6, 6}));
  EXPECT_EQ(choose_ranks(Machine::parse("mesh:4x9"), {.cells = {360, 400}}), (Index{4, 9}));
}

TEST(Placement, ChoosesExtentsThatDivideAndLeavesRanksOutWhenAsked) {
  const Machine machine = Machine::parse("cluster:2x6");
  EXPECT_EQ(choose_ranks(machine, {.cells = {27, 32}, .divide = true}), (Index{3, 4}));
  EXPECT_EQ(choose_ranks(machine, {.cells = {32, 27}, .divide = true}), (Index{4, 3}));
  EXPECT_REFUSED((choose_ranks(machine, {.cells = {25, 22}, .divide = true})), "12 ranks", "25x22");
  EXPECT_EQ(choose_ranks(machine, {.cells = {25, 22}, .divide = true, .leave_out = true}), (Index{1, 11}));
  EXPECT_EQ(choose_ranks(machine, {.ranks = {5, 0}, .leave_out = true}), (Index{5, 2}));
  EXPECT_REFUSED((Placement(machine, {.ranks = {5, 2}})), "5x2", "needs 10", "has 12");
  EXPECT_REFUSED((Placement(machine, {.ranks = {5, 3}, .leave_out = true})), "needs 15", "has 12");
  EXPECT_REFUSED((Placement(machine, {.ranks = {1LL << 40, 1LL << 40}, .leave_out = true})),
                 "more than 2^63");
  EXPECT_REFUSED((Placement(machine, {.ranks = {4, 3}, .periodic = {true}})), "periodic", "2 axes");
  EXPECT_REFUSED((Placement(machine, {.ranks = {4, 3}, .effort = -1})), "effort");
  EXPECT_REFUSED((Placement(machine, {})), "cells and ranks");
}

TEST(Placement, WritesLauncherFiles) {
  // Rank (i, j) is i + 2j. The heavy axis 1 stays within a host: a has i = 0, and b has i = 1.
  const PlacementSpec spec{
      .ranks = {2, 3}, .bytes = {1, 9}, .numbering = Order::column_major, .keep_first = true};
  const Placement placement(Machine::from_node_list("a,b", "3"), spec);
  EXPECT_EQ(placement.file_text(LauncherFile::host_per_rank), "a\nb\na\nb\na\nb\n");
  EXPECT_EQ(placement.file_text(LauncherFile::cray), "0,2,4,1,3,5\n");
  EXPECT_EQ(placement.file_text(LauncherFile::open_mpi, 4),
            "rank 0=a slot=0-3\nrank 1=b slot=0-3\nrank 2=a slot=4-7\nrank 3=b slot=4-7\nrank 4=a "
            "slot=8-11\nrank 5=b slot=8-11\n");
  EXPECT_REFUSED(placement.file_text(LauncherFile::blue_gene), "torus");

  const Placement on_mesh(Machine::parse("mesh:1x2x1/3"), spec);
  EXPECT_EQ(on_mesh.file_text(LauncherFile::blue_gene),
            "0 0 0 0\n0 1 0 0\n0 0 0 1\n0 1 0 1\n0 0 0 2\n0 1 0 2\n");
  EXPECT_TRUE(
      on_mesh.file_text(LauncherFile::open_mpi).starts_with("rank 0=+n0 slot=0\nrank 1=+n1 slot=0\n"));
  EXPECT_REFUSED(on_mesh.file_text(LauncherFile::host_per_rank), "host names");
  EXPECT_REFUSED((Placement(Machine::parse("cluster:1x1+1x2"), {.ranks = {2}, .leave_out = true})
                      .file_text(LauncherFile::cray)),
                 "skip a slot");
}

}  // namespace
}  // namespace haloport::test
