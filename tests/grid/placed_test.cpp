// Grids that place their ranks on whatever machine the job is launched with.
#include "placement/reference.hpp"
#include "support/expect_error.hpp"
#include "support/ghost_reference.hpp"
#include "support/ranks.hpp"

#include <cmath>

namespace haloport::test {
namespace {

// Bytes times hops, when grid rank r stands on nodes[r].
double cost_with(const Machine& machine, const std::vector<Flow>& flows, const std::vector<int>& nodes) {
  std::map<std::pair<int, int>, double> bytes;
  for (const Flow& flow : flows) bytes[{nodes.begin()[flow.from], nodes.begin()[flow.to]}] += flow.bytes;
  double cost = 0;
  for (const auto& [pair, sum] : bytes) cost += sum * hops_between(machine, pair.first, pair.second);
  return cost;
}

TEST(Placed, NumbersRanksByTheirCoordinatesAndKeepsRankZero) {
  on_ranks({4, 6, 8}, [](const Comm& comm) {
    const int columns = comm.size() / 2;
    const GridSpec spec{.cells = {200, columns}, .ranks = {2, 0}, .reorder = true};
    const Grid grid(comm, spec);
    const int rank = grid.comm().rank();
    EXPECT_EQ(rank == 0, comm.rank() == 0);
    EXPECT_EQ(grid.owned().start, (Index{rank / columns * 100, rank % columns}));
    const std::vector<int> in_job = grid.comm().all_gather(comm.rank());
    for (int peer = 0; peer < comm.size(); ++peer)
      EXPECT_EQ(grid.comm().route(peer), expected_route(comm.rank(), in_job.begin()[peer]));
    EXPECT_EQ(Grid(comm, spec).owned(), grid.owned());
  });
}

TEST(Placed, CostsNoMoreThanAnyOtherOrder) {
  if (shuffled()) return;
  on_ranks({4, 6, 8}, [](const Comm& comm) {
    const Sites sites(comm);
    const int half = comm.size() / 2;
    for (const Traffic traffic : {Traffic::halo, Traffic::transpose}) {
      for (const Order numbering : {Order::row_major, Order::column_major}) {
        const PlacementSpec spec{.cells = {4, 3 * half},
                                 .ranks = {2, half},
                                 .periodic = {true, false},
                                 .traffic = traffic,
                                 .bytes = {1, 1}};
        const Grid grid(comm, {.cells = spec.cells,
                               .ranks = spec.ranks,
                               .periodic = spec.periodic,
                               .reorder = true,
                               .numbering = numbering,
                               .traffic = traffic});
        const auto row_major = static_cast<int>(grid.coords()[0] * half + grid.coords()[1]);
        std::vector<int> nodes = comm.split(0, row_major).all_gather(sites.place().node);
        if (comm.rank() != 0) continue;
        const std::vector<Flow> flows = flows_of(spec);
        const double cost = cost_with(sites.machine(), flows, nodes);
        std::sort(nodes.begin() + 1, nodes.end());
        double least = cost;
        do {
          least = std::min(least, cost_with(sites.machine(), flows, nodes));
        } while (std::next_permutation(nodes.begin() + 1, nodes.end()));
        EXPECT_NEAR(cost, least, 1e-9);
      }
    }
  });
}

TEST(Placed, MovesNothingOnOneNodeWithOneDomainUnlessShuffled) {
  on_any_ranks([](const Comm& comm) {
    const Sites sites(comm);
    const ProcessGrid processes(comm, {.ranks = {0, 0}, .periodic = true, .reorder = true});
    if (shuffled() && comm.size() > 2) {
      EXPECT_EQ(processes.comm().rank() == comm.rank(), comm.rank() == 0);
    } else if (sites.node().size() == comm.size() &&
               sites.machine().numa_domains(sites.place().node).size() == 1) {
      EXPECT_EQ(processes.comm(), comm);
    }
  });
}

TEST(Placed, HalosStayRight) {
  on_ranks({3, 4, 6, 8}, [](const Comm& comm) {
    for (std::uint64_t seed = 0; seed < 8; ++seed) {
      HaloCase problem = random_halo_case(7000 + seed, comm.size(), 400);
      problem.grid.reorder = true;
      problem.grid.numbering = seed % 2 == 0 ? Order::row_major : Order::column_major;
      SCOPED_TRACE(describe(problem));
      const Grid grid(comm, problem.grid);
      TestArray array(problem, 0, grid.owned(), static_cast<std::uint64_t>(comm.rank()));
      std::vector<AnyField> fields;
      fields.emplace_back(grid, ElementType{.size = array.element}, array.bytes.data(),
                          array.bytes.size() / array.element, array.spec);
      Halo({.stencil = problem.stencil}, fields).exchange(fields);
      EXPECT_TRUE(array.holds(0, TestArray::Filled::all, 0));
    }
  });
}

TEST(Placed, FieldsOfGridsInDifferentOrdersDoNotMix) {
  on_ranks({4}, [](const Comm& comm) {
    const auto field_on = [](const Comm& ranks) {
      return Field<double>(Grid(ranks, {.cells = {8}}), {.ghosts = 1});
    };
    Field<double> u = field_on(comm);
    Field<double> same = field_on(comm.split(0));
    Field<double> reversed = field_on(comm.split(0, -comm.rank()));
    Halo halo(u);
    EXPECT_NO_THROW(halo.exchange(same));
    EXPECT_REFUSED(halo.exchange(reversed), "the grid");
  });
}

TEST(Placed, DividesAndLeavesRanksOutWhenAsked) {
  on_ranks({5}, [](const Comm& comm) {
    EXPECT_EQ(Grid(comm, {.cells = {64, 15}, .divide = true}).ranks(), (Index{1, 5}));
    EXPECT_REFUSED(Grid(comm, {.cells = {64, 8}, .divide = true}), "no grid of 5 ranks divides 64x8");
    EXPECT_REFUSED(Grid(comm, {.cells = {8, 8}, .ranks = {2, 2}}), "needs 4 ranks", "has 5");
    EXPECT_REFUSED(Grid(comm, {.cells = {8, 8}, .ranks = {2, 3}, .leave_out = true}), "needs 6 ranks");
    EXPECT_REFUSED(Grid(comm, {.cells = {8}, .leave_out = comm.rank() == 3}), "leave_out is true on rank 3");

    const Grid grid(comm, {.cells = {64, 8}, .reorder = true, .divide = true, .leave_out = true});
    EXPECT_TRUE(grid || comm.rank() != 0);
    EXPECT_EQ(comm.sum(grid ? 1 : 0), 4);
    EXPECT_TRUE(!grid || (grid.comm().sum(1) == 4 && grid.owned().volume() == 64 * 8 / 4));
    const ProcessGrid first(comm, {.ranks = {3, 1}, .leave_out = true});
    EXPECT_EQ(first ? first.comm().rank() : no_rank, comm.rank() < 3 ? comm.rank() : no_rank);
  });
}

TEST(Placed, ChoosesItsShapeForTheMachine) {
  on_ranks({8}, [](const Comm& comm) {
    // On one node 4x2 has the smaller halo, by a little. On a line of nodes it has to stretch links.
    const bool line = Sites(comm).machine().shape() == Index{8};
    const GridSpec spec{.cells = {360, 100}, .reorder = true};
    EXPECT_TRUE(!line || Grid(comm, spec).ranks() == (Index{8, 1}));
    EXPECT_EQ(Grid(comm, {.cells = spec.cells}).ranks(), (Index{4, 2}));
  });
}

TEST(Unplaced, RanksAndBoxesDoNotDependOnTheMachine) {
  on_ranks({4, 6, 8, 12, 16, 24}, [](const Comm& comm) {
    const int rank = comm.rank();
    const int columns = comm.size() / 2;
    for (const Index& cells : {Index{64, 24}, Index{4, 240}}) {
      const Grid grid(comm, {.cells = cells, .ranks = {2, columns}, .periodic = true});
      EXPECT_EQ(grid.comm(), comm);
      EXPECT_EQ(grid.coords(), (Index{rank / columns, rank % columns}));
      EXPECT_EQ(grid.neighbour(0, 1), (rank + columns) % comm.size());
    }
    // The squarest shape, with more ranks on the earlier axis.
    int rows = 1;
    while (rows * rows < comm.size() || comm.size() % rows != 0) ++rows;
    EXPECT_EQ(Grid(comm, {.cells = {48, 48}}).ranks(), (Index{rows, comm.size() / rows}));
    const ProcessGrid processes(comm, {.ranks = {0, 0}, .periodic = true});
    EXPECT_EQ(processes.comm(), comm);
    EXPECT_EQ(processes.ranks(), (Index{rows, comm.size() / rows}));
  });
}

TEST(Unplaced, DescribeSaysWhatReorderWouldSave) {
  if (shuffled()) return;
  on_ranks({4, 6, 8, 24}, [](const Comm& comm) {
    const Sites sites(comm);
    const int half = comm.size() / 2;
    const PlacementSpec spec{
        .cells = {4, 30 * half}, .ranks = {2, half}, .periodic = {false, false}, .bytes = {1, 1}};
    const Grid kept(comm, {.cells = spec.cells, .ranks = spec.ranks});
    const Grid placed(comm, {.cells = spec.cells, .ranks = spec.ranks, .reorder = true});
    const auto cost = [&](const Grid& grid) {
      return cost_with(sites.machine(), flows_of(spec), grid.comm().all_gather(sites.place().node));
    };
    const double before = cost(kept);
    const double saved = before - cost(placed);
    if (comm.rank() != 1) return;
    EXPECT_EQ(placed.describe().find("reorder"), std::string::npos);
    const std::string advice =
        "reorder would save " + (saved > 0 ? std::to_string(std::lround(100 * saved / before)) + "% of" : "");
    for (const std::string& text : {kept.describe(), kept.processes().describe()})
      EXPECT_EQ(text.find(advice) != std::string::npos, saved > 0) << text;
  });
}

TEST(Ensemble, InstancesGetTheSameBoxes) {
  on_ranks({6, 8, 16, 24}, [](const Comm& comm) {
    const Ensemble ensemble(comm, 2);
    const Comm backwards = ensemble.comm().split(0, -comm.rank());
    const ProcessGrid whole(ensemble.comm(), {.ranks = {1, 0}});
    for (const Comm& ranks : {ensemble.comm(), backwards, whole.row()}) {
      for (const GridSpec& spec :
           {GridSpec{.cells = {48, 48}}, GridSpec{.cells = {48, 48}, .reorder = true},
            GridSpec{.cells = {12, 96}, .ranks = {0, ranks.size() % 2 == 0 ? 2 : 1}, .reorder = true}}) {
        Field<std::int64_t> u(Grid(ranks, spec));
        u.fill([&](const Index& at) { return (100 * at[0] + at[1]) * (ensemble.instance() + 1); });
        ensemble.across().sum(u.storage());
        for (const Index& at : u.owned()) EXPECT_EQ(u(u.grid().to_local(at)), 3 * (100 * at[0] + at[1]));
      }
    }
  });
}

}  // namespace
}  // namespace haloport::test
