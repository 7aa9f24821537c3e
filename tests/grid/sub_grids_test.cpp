#include "support/expect_error.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

TEST(SubGrids, HoldTheRanksThatDifferOnlyOnTheirAxes) {
  on_ranks({1, 6, 8}, [](const Comm& comm) {
    for (const Order numbering : {Order::row_major, Order::column_major}) {
      const ProcessGrid processes(comm, {.ranks = {0, 0, 0}, .reorder = true, .numbering = numbering});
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
    const ProcessGrid processes(comm, {.ranks = {2, 3}, .numbering = Order::column_major});
    const int row = comm.rank() % 2;
    const int column = comm.rank() / 2;
    EXPECT_EQ(processes.coords(), (Index{row, column}));
    EXPECT_EQ(processes.row().all_gather(comm.rank()), (std::vector{row, row + 2, row + 4}));
    EXPECT_EQ(processes.column().all_gather(comm.rank()), (std::vector{2 * column, 2 * column + 1}));
    const Grid grid(comm, {.cells = {2, 3}, .numbering = Order::column_major});
    EXPECT_EQ(grid.owned().start, (Index{row, column}));
    EXPECT_EQ(grid.owner({1, 1}), 3);
  });
}

TEST(SubGrids, AreAskedForInAnyOrder) {
  on_ranks({4, 6, 8}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {0, 2}});
    const bool row_first = comm.rank() % 3 == 0;
    const Comm first = row_first ? processes.row() : processes.column();
    const Comm second = row_first ? processes.column() : processes.row();
    const int rows = comm.size() / 2;
    EXPECT_EQ((row_first ? first : second).sum(comm.rank()), comm.rank() / 2 * 4 + 1);
    EXPECT_EQ((row_first ? second : first).sum(comm.rank()), rows * (rows - 1 + comm.rank() % 2));
  });
}

TEST(SubGrids, OneLineOpensWithoutTheOthers) {
  on_ranks({6, 8}, [](const Comm& comm) {
    const int half = comm.size() / 2;
    const std::vector<std::function<std::int64_t(const Comm&)>> first_calls {
      [](const Comm& row) { return row.sum(1); },
          [](const Comm& row) { return std::ssize(row.all_gather(1)); },
          [](const Comm& row) { return row.split(0).size(); },
          [](const Comm& row) { return Grid(row, {.cells = {9}}).ranks()[0]; },
          [](const Comm& row) { return Sites(row).comm().size(); },
          [](const Comm& row) { return ring<int>(row, 1)[0].peer().rank >= 0 ? row.size() : 0; },
#if HALOPORT_MPI
          [](const Comm& row) {
            int size = 0;
            MPI_Comm_size(row.mpi(), &size);
            return size;
          },
#endif
          [](const Comm& row) {
            int count = 1;
            row.start_sum(count).finish();
            return count;
          }
    };
    for (const auto& call : first_calls) {
      const ProcessGrid processes(comm, {.ranks = {2, half}});
      if (comm.rank() < half) continue;
      EXPECT_EQ(call(processes.row()), half);
      EXPECT_EQ(processes.row().max(comm.rank()), comm.size() - 1);
    }
  });
}

TEST(SubGrids, WhatIsNotCollectiveNeedsNoOtherMemberOfALine) {
  on_ranks({8}, [](const Comm& comm) {
    const Comm row = ProcessGrid(comm, {.ranks = {2, 4}}).row();
    const int first = comm.rank() / 4 * 4;
    for (const bool opened : {false, true}) {
      if (row.rank() % 2 == 1) {
        EXPECT_EQ(std::pair(row.rank(), row.size()), std::pair(comm.rank() % 4, 4));
        EXPECT_EQ(row.route(2), expected_route(comm.rank(), first + 2));
        EXPECT_EQ(row.fallback(2), "");
        for (const std::size_t count : {1U, 30000U}) {
          std::vector<int> values(count, 10 * comm.rank() + (opened ? 1 : 0));
          row.transfer(3, 1, values);
          EXPECT_TRUE(values == std::vector(count, 10 * (first + 3) + (opened ? 1 : 0)));
        }
      }
      EXPECT_EQ(row.min(comm.rank()), first);
    }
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
    const Grid grid(comm, {.cells = {11, 4}, .ranks = {3, 1}, .periodic = {false, true}});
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
