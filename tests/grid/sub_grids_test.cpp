#include "support/expect_error.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

TEST(SubGrids, HoldTheRanksThatDifferOnlyOnTheirAxes) {
  on_ranks({1, 6, 8}, [](const Comm& comm) {
    for (const Order numbering : {Order::row_major, Order::column_major}) {
      const ProcessGrid processes(comm, {.ranks = {0, 0, 0}, .numbering = numbering});
      for (const Index& axes : {Index{}, Index{1}, Index{2, 0}, Index{0, 1, 2}}) {
        std::vector<int> expected;
        for (int rank = 0; rank < comm.size(); ++rank) {
          Index there = processes.coords(rank);
          for (const std::int64_t axis : axes)
            there[static_cast<int>(axis)] = processes.coords()[static_cast<int>(axis)];
          if (there == processes.coords()) expected.push_back(rank);
        }
        EXPECT_EQ(processes.along(axes).all_gather(processes.comm().rank()), expected);
        EXPECT_EQ(processes.along(axes).sum(1), std::ssize(expected));
      }
      EXPECT_EQ(processes.along(1), processes.along({1}));
      EXPECT_REFUSED(processes.along({3}), "no axis 3");
      EXPECT_REFUSED(processes.row(), "3 axes");
    }
  });
}

TEST(SubGrids, RowsAndColumnsOfAColumnMajorGrid) {
  on_ranks({6}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {2, 3}, .reorder = false, .numbering = Order::column_major});
    const int row = comm.rank() % 2;
    const int column = comm.rank() / 2;
    EXPECT_EQ(processes.coords(), (Index{row, column}));
    EXPECT_EQ(processes.row().all_gather(comm.rank()), (std::vector{row, row + 2, row + 4}));
    EXPECT_EQ(processes.column().all_gather(comm.rank()), (std::vector{2 * column, 2 * column + 1}));
    const Grid grid(comm, {.cells = {2, 3}, .reorder = false, .numbering = Order::column_major});
    EXPECT_EQ(grid.owned().start, (Index{row, column}));
    EXPECT_EQ(grid.owner({1, 1}), 3);
  });
}

TEST(Split, OrdersByKeyAndLeavesRanksOut) {
  on_ranks({5}, [](const Comm& comm) {
    const Comm part = comm.split(comm.rank() == 2 ? -1 : comm.rank() % 2, -comm.rank());
    ASSERT_EQ(static_cast<bool>(part), comm.rank() != 2);
    if (!part) return;
    const std::vector<int> members = part.all_gather(comm.rank());
    EXPECT_EQ(members, comm.rank() % 2 == 0 ? (std::vector{4, 0}) : (std::vector{3, 1}));
    EXPECT_EQ(part.route(1 - part.rank()), expected_route(members[0], members[1]));
  });
}

TEST(Ensemble, InstancesHaveTheirOwnGrids) {
  on_ranks({1, 6}, [](const Comm& comm) {
    const Ensemble ensemble(comm, comm.size() == 6 ? 3 : 1);
    const int instance = comm.rank() / 2;
    EXPECT_EQ(std::pair(ensemble.instance(), ensemble.comm().rank()), std::pair(instance, comm.rank() % 2));
    Field<int> u(Grid(ensemble.comm(), {.cells = {4 + instance}}));
    for (int& value : u.storage()) value = 1;
    EXPECT_EQ(ensemble.across().all_gather(sum(u)),
              comm.size() == 6 ? (std::vector<std::int64_t>{4, 5, 6}) : std::vector<std::int64_t>{4});
    EXPECT_REFUSED(Ensemble(comm, 4), "cannot form 4");
    EXPECT_REFUSED(Ensemble(comm, 0), "cannot form 0");
  });
}

TEST(Describe, SaysWhoOwnsWhatAndEachRoute) {
  on_ranks({3}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {11, 4}, .ranks = {3, 1}, .periodic = {false, true}, .reorder = false});
    const Halo halo({.name = "u"}, Field<double>(grid, {.ghosts = 1}));
    if (comm.rank() != 2) return;
    const std::string route(to_string(expected_route(1, 2)));
    EXPECT_EQ(grid.describe(),
              "11x4 cells on 3x1 ranks, periodic (false, true)\n"
              "  axis 0: 2 ranks with 4 cells, 1 rank with 3 cells\n"
              "  axis 1: 1 rank with 4 cells\n"
              "rank 2 stands at (2, 0) and owns [8, 11) x [0, 4)\n"
              "  axis 0: low rank 1 (" +
                  route +
                  "), high a wall\n"
                  "  axis 1: low rank 2 (self), high rank 2 (self)\n");
    EXPECT_EQ(halo.describe(), "Halo \"u\": 1 peer\n  rank 1 (" + route + "): sends 32 bytes, receives 32\n");
  });
}

}  // namespace
}  // namespace haloport::test
