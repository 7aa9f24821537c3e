// Small cases of kinds that have broken other libraries, with every expected value written out.
#include "support/ranks.hpp"

#include <gtest/gtest.h>

#include <vector>

namespace haloport::test {
namespace {

constexpr int untouched = -1;

// Each cell holds its global index, which is 10 i + j on two axes.
Field<int> exchanged(const Comm& comm, const GridSpec& spec, const Ghosts& ghosts, bool split = false) {
  const Grid grid(comm, spec);
  Field<int> u(grid, {.ghosts = ghosts});
  for (int& value : u.storage()) value = untouched;
  for (const Index& cell : grid.owned()) {
    u(grid.to_local(cell)) = static_cast<int>(cell.size() == 1 ? cell[0] : 10 * cell[0] + cell[1]);
  }
  Halo halo(u);
  if (split) {
    halo.start(u).finish();
  } else {
    halo.exchange(u);
  }
  return u;
}

void expect_lines(int cells, const Ghosts& ghosts, const std::vector<std::vector<int>>& by_rank) {
  on_ranks({static_cast<int>(by_rank.size())}, [&](const Comm& comm) {
    for (const bool split : {false, true}) {
      const Field<int> u = exchanged(comm, {.cells = {cells}, .periodic = true}, ghosts, split);
      EXPECT_EQ(std::vector(u.storage().begin(), u.storage().end()),
                by_rank[static_cast<std::size_t>(comm.rank())]);
    }
  });
}

TEST(KnownGhosts, OneRankIsItsOwnNeighbour) { expect_lines(8, 2, {{6, 7, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1}}); }

TEST(KnownGhosts, BothNeighboursAreOneRank) { expect_lines(8, 1, {{7, 0, 1, 2, 3, 4}, {3, 4, 5, 6, 7, 0}}); }

TEST(KnownGhosts, WiderThanTheNeighbour) {
  expect_lines(6, 3, {{3, 4, 5, 0, 1, 2, 3, 4}, {5, 0, 1, 2, 3, 4, 5, 0}, {1, 2, 3, 4, 5, 0, 1, 2}});
}

TEST(KnownGhosts, WiderThanTheDomain) { expect_lines(4, 5, {{3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0}}); }

TEST(KnownGhosts, OnOneSideOnly) {
  expect_lines(6, Ghosts::low_high(2, 0), {{4, 5, 0, 1, 2}, {1, 2, 3, 4, 5}});
}

TEST(KnownGhosts, MoreRanksThanCells) {
  expect_lines(3, 1, {{2, 0, 1}, {0, 1, 2}, {1, 2, 0}, {untouched, untouched}});
  on_ranks({4}, [](const Comm& comm) { EXPECT_EQ(Grid(comm, {.cells = {3}}).owned(3), (Box{{3}, {3}})); });
}

TEST(KnownGhosts, CornersFromTheOneDiagonalRank) {
  on_ranks({4}, [](const Comm& comm) {
    const Field<int> u = exchanged(comm, {.cells = {4, 4}, .ranks = {2, 2}, .periodic = true}, 1);
    if (comm.rank() != 0) return;
    EXPECT_EQ((std::vector{u(-1, -1), u(-1, 2), u(2, 2)}), (std::vector{33, 32, 22}));
  });
}

TEST(KnownGhosts, CornersBesideWalls) {
  on_ranks({6}, [](const Comm& comm) {
    const Field<int> u = exchanged(comm, {.cells = {4, 3}, .ranks = {2, 3}}, 1);
    if (u.grid().owner({0, 1}) != comm.rank()) return;
    EXPECT_EQ(std::vector(u.storage().begin(), u.storage().end()),
              (std::vector{untouched, untouched, untouched, 0, 1, 2, 10, 11, 12, 20, 21, 22}));
  });
}

}  // namespace
}  // namespace haloport::test
