#include "support/expect_error.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

TEST(ProcessGrid, NumbersRanksWithTheLastAxisFastest) {
  on_ranks({6}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {0, 3}, .periodic = {false, true}});
    const int i = comm.rank() / 3;
    const int j = comm.rank() % 3;
    EXPECT_EQ(processes.ranks(), (Index{2, 3}));
    EXPECT_EQ(processes.coords(), (Index{i, j}));
    EXPECT_EQ(processes.rank_at({i, j - 6}), comm.rank());
    EXPECT_EQ(processes.rank_at({2, 0}), no_rank);
    EXPECT_EQ(processes.neighbour(0, 1), i == 0 ? 3 + j : no_rank);
    EXPECT_EQ(processes.neighbour(1, -1), 3 * i + (j + 2) % 3);
    EXPECT_EQ(processes.neighbour(1, std::numeric_limits<std::int64_t>::max()), 3 * i + (j + 1) % 3);
    EXPECT_REFUSED(processes.neighbour(2, 1), "no axis 2");
    EXPECT_REFUSED(processes.coords(6), "rank 6");
    EXPECT_REFUSED(processes.rank_at({1}), "1 entry for 2 axes");
  });
}

TEST(Grid, EveryCellHasOneOwner) {
  on_any_ranks([](const Comm& comm) {
    const Grid grid(comm, {.cells = {7, 3, 2}, .periodic = {true, false, false}, .reorder = true});
    std::int64_t cells = 0;
    for (int rank = 0; rank < comm.size(); ++rank) {
      for (Index cell : grid.owned(rank)) {
        ++cells;
        EXPECT_EQ(grid.owner(cell), rank);
        cell[0] -= 14;
        EXPECT_EQ(grid.owner(cell), rank);
      }
    }
    EXPECT_EQ(cells, 42);
    EXPECT_EQ(grid.owner({0, 3, 0}), no_rank);
    EXPECT_EQ(grid.owned(), grid.owned(grid.comm().rank()));
    EXPECT_EQ(grid.local(), (LocalBox{{0, 0, 0}, LocalIndex(grid.owned().extents())}));
    EXPECT_EQ(grid.to_global(grid.local()), grid.owned());
  });
}

TEST(Grid, ChoosesRanksForTheShapeOfTheDomain) {
  on_ranks({8}, [](const Comm& comm) {
    EXPECT_EQ(Grid(comm, {.cells = {16, 1024}}).ranks(), (Index{1, 8}));
    EXPECT_EQ(Grid(comm, {.cells = 64, .ranks = {0, 0, 0}}).ranks(), (Index{2, 2, 2}));
  });
}

TEST(Grid, KeepsTheCallersCuts) {
  on_ranks({6}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {64, 5}, .cuts = {{0, 10, 10, 64}, {}}});
    EXPECT_EQ(grid.ranks(), (Index{3, 2}));
    EXPECT_EQ(grid.cuts(1), (std::vector<std::int64_t>{0, 3, 5}));
    EXPECT_EQ(grid.owned(5), (Box{{10, 3}, {64, 5}}));
    EXPECT_TRUE(grid.owned(2).empty());
  });
}

TEST(Grid, GridsOnOneProcessGridLineUp) {
  on_ranks({1, 4}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {1, 0}, .periodic = {true, false}});
    const Grid coarse(processes, {.cells = {100, 8}});
    const Grid fine(processes, {.cells = {200, 16}});
    EXPECT_EQ(fine.owned().start[1], 2 * coarse.owned().start[1]);
    EXPECT_EQ(fine.periodic(), (PerAxis<bool>{true, false}));
    EXPECT_EQ(fine.comm(), processes.comm());
    EXPECT_REFUSED(Grid(processes, {.cells = {8, 8}, .periodic = true}), "inherits");
    EXPECT_REFUSED(Grid(processes, {.cells = {8, 8}, .ranks = {2, 0}}), "2x0", "process grid has 1x");
    EXPECT_REFUSED(Grid(processes, {.cells = {8}}), "1 entry for 2 axes");
  });
}

TEST(Grid, CountsCellsIn64Bits) {
  on_ranks({1, 3}, [](const Comm& comm) {
    EXPECT_EQ(Grid(comm, {.cells = {256, 256, 256, 512}}).volume(), 8589934592);
  });
}

TEST(Grid, RefusesSpecsThatMakeNoSense) {
  on_ranks({4}, [](const Comm& comm) {
    const auto make = [&](const GridSpec& spec) { return Grid(comm, spec); };
    EXPECT_REFUSED(make({.cells = {8, 8, 8, 8}, .ranks = {1, 1, 2, 3}}), "needs 6 ranks", "has 4");
    EXPECT_REFUSED(make({}), "cells is empty");
    EXPECT_REFUSED(make({.cells = {8, 0}}), "(8, 0)");
    EXPECT_REFUSED(make({.cells = {1LL << 31, 1LL << 31, 1LL << 31}}), "2^60");
    EXPECT_REFUSED(make({.cells = {8, 8}, .periodic = {true}}), "periodic (true) has 1 entry for 2 axes");
    EXPECT_REFUSED(make({.cells = {8}, .cuts = {{0, 5, 4, 6, 8}}}), "are not in order");
    EXPECT_REFUSED(make({.cells = {8}, .cuts = {{0, 2, 4, 6}}}), "cover 6 cells of the axis's 8");
    EXPECT_REFUSED(make({.cells = {8}, .cuts = {{2, 4, 6, 8}}}), "from 0");
    EXPECT_REFUSED(make({.cells = {8}, .ranks = {4}, .cuts = {{0, 4, 8}}}), "2 parts for 4 ranks");
    EXPECT_REFUSED(make({.cells = {8, 8}, .cuts = {{0, 4, 8}}}), "1 list for 2 axes");
    EXPECT_REFUSED(ProcessGrid(comm, {}), "ranks is empty");
    EXPECT_REFUSED(Grid().owned(), "Grid is empty");
    EXPECT_REFUSED(Grid(Comm(), {.cells = {8}}), "Comm is empty");
  });
}

TEST(Grid, AFaultOnOneRankIsAnErrorOnAll) {
  on_ranks({3}, [](const Comm& comm) {
    const bool odd = comm.rank() == 2;
    EXPECT_REFUSED(Grid(comm, {.cells = {8, odd ? 9 : 8}}), "cells is (8, 9) on rank 2 but (8, 8) on rank 0",
                   "same GridSpec");
    EXPECT_REFUSED(Grid(comm, {.cells = {odd ? -8 : 8}}), "(-8)", "on rank 2");
    EXPECT_REFUSED(Grid(comm, {.cells = {8}, .cuts = {{0, odd ? 2 : 1, 5, 8}}}), "{0, 2, 5, 8} on rank 2");
    EXPECT_REFUSED(ProcessGrid(comm, {.ranks = {0}, .periodic = odd}), "periodic is (true) on rank 2");
    EXPECT_REFUSED(Grid::from_owned(comm, {{comm.rank() + (odd ? 1 : 0)}, {comm.rank() + (odd ? 2 : 1)}}),
                   "no rank owns [2, 3)");
    EXPECT_REFUSED(Grid::from_owned(comm, odd ? Box{{0, 0}, {1, 1}} : Box{{0}, {1}}), "axes is 2 on rank 2");
    EXPECT_REFUSED(Grid::from_owned(comm, {{odd ? -1 : 0}, {1}}), "[-1, 1)", "on rank 2");
  });
}

}  // namespace
}  // namespace haloport::test
