// Plans are plain data, so one process can play every rank.
#include "halo/halo_plan.hpp"

#include "support/ghost_reference.hpp"

#include <map>

namespace haloport::detail {
namespace {

using test::HaloCase;
using test::TestArray;

Decomposition decomposition_of(const GridSpec& spec) {
  Decomposition result{.map = std::make_shared<RankMap>(spec.ranks, spec.periodic), .cuts = {}};
  for (int axis = 0; axis < spec.cells.size(); ++axis) {
    const auto& lists = spec.cuts.lists();
    const bool even = lists.empty() || lists[static_cast<std::size_t>(axis)].empty();
    result.cuts.push_back(even ? AxisCuts(spec.cells[axis], spec.ranks[axis])
                               : AxisCuts(lists[static_cast<std::size_t>(axis)]));
  }
  return result;
}

struct PlayedRank {
  std::vector<TestArray> arrays;
  HaloPlan plan;

  std::byte* storage(const Copy& copy) { return arrays[copy.field()].bytes.data(); }
  void run(const std::vector<Transfer>& transfers) {
    for (const Transfer& transfer : transfers) {
      const Copy copy(transfer);
      copy(storage(copy), storage(copy));
    }
  }
};

std::vector<PlayedRank> plan_all(const HaloCase& problem) {
  const Decomposition decomposition = decomposition_of(problem.grid);
  std::vector<PlayedRank> ranks(static_cast<std::size_t>(Box{0, problem.grid.ranks}.volume()));
  std::vector<Nesting> wires;
  for (PlayedRank& played : ranks) {
    const auto rank = static_cast<int>(&played - ranks.data());
    const Box owned = decomposition.owned(rank);
    std::vector<PlannedField> fields;
    for (std::size_t f = 0; f < problem.fields.size(); ++f) {
      const TestArray& array =
          played.arrays.emplace_back(problem, f, owned, static_cast<std::size_t>(rank) * 10 + f);
      const Layout layout(owned.extents(), array.spec, "test");
      if (rank == 0) wires.push_back(layout.nesting);
      fields.push_back({layout, static_cast<std::int64_t>(array.element), wires[f]});
    }
    played.plan = plan_halo(decomposition, rank, fields, problem.stencil);
    EXPECT_TRUE(splits_rightly(problem, owned, played.plan.interior, played.plan.rims));
  }
  return ranks;
}

void play(const HaloCase& problem, Route route) {
  SCOPED_TRACE(describe(problem));
  std::vector<PlayedRank> ranks = plan_all(problem);
  struct Sent {
    std::vector<std::vector<std::byte>> buffers;
    std::vector<std::size_t> capacities;
  };
  std::map<std::pair<long, long>, Sent> mail;
  for (PlayedRank& rank : ranks) {
    for (const Trade& trade : rank.plan.trades) {
      const Pieces pieces = cut_into_pieces(trade, route);
      Sent& sent = mail[{&rank - ranks.data(), trade.rank}] = {{}, pieces.lanes().capacities};
      for (const Piece& piece : pieces.sends) {
        std::vector<std::byte>& buffer = sent.buffers.emplace_back(piece.bytes);
        for (const Copy& copy : piece.copies) copy(rank.storage(copy), buffer.data());
      }
    }
    rank.run(rank.plan.early);
    for (TestArray& array : rank.arrays) {
      ASSERT_TRUE(array.holds(0, TestArray::Filled::from_own_cells, 0));
      array.write_owned(1);
    }
  }
  for (PlayedRank& rank : ranks) {
    for (const Trade& trade : rank.plan.trades) {
      const auto sent = mail.extract({trade.rank, &rank - ranks.data()});
      const Pieces pieces = cut_into_pieces(trade, route);
      ASSERT_FALSE(sent.empty());
      ASSERT_EQ(sent.mapped().capacities, pieces.lanes().capacities);
      for (std::size_t lane = 0; lane < pieces.receives.size(); ++lane) {
        ASSERT_EQ(sent.mapped().buffers[lane].size(), pieces.receives[lane].bytes);
        for (const Copy& copy : pieces.receives[lane].copies)
          copy(sent.mapped().buffers[lane].data(), rank.storage(copy));
      }
    }
    rank.run(rank.plan.late);
    for (const TestArray& array : rank.arrays) ASSERT_TRUE(array.holds(1, TestArray::Filled::all, 0));
  }
  EXPECT_TRUE(mail.empty());
}

TEST(HaloPlan, FillsEveryGhostOfSmallRandomGrids) {
  for (int seed = 0; seed < 600; ++seed)
    play(test::random_halo_case(static_cast<std::uint64_t>(seed), 1 + seed % 12, 400), Route::shared_memory);
}

TEST(HaloPlan, FillsEveryGhostWhenMessagesGoInPieces) {
  for (int seed = 0; seed < 60; ++seed) {
    play(test::random_halo_case(static_cast<std::uint64_t>(1000 + seed), 2 + seed % 3, 40000),
         seed % 2 == 0 ? Route::mpi : Route::shared_memory);
  }
}

TEST(HaloPlan, FillsEveryGhostOnThousandsOfRanks) {
  const test::FieldCase field{.element = 4, .spec = {.ghosts = Ghosts::low_high({1, 3, 1}, {2, 1, 1})}};
  play({.grid = {.cells = {37, 20, 50}, .ranks = {16, 12, 14}, .periodic = {true, true, false}},
        .fields = {field}},
       Route::mpi);
  play({.grid = {.cells = {3000, 3, 2}, .ranks = {4099, 1, 1}, .periodic = {true, false, true}},
        .fields = {field}},
       Route::mpi);
}

TEST(HaloPlan, CutsAnElementLargerThanAPiece) {
  const test::FieldCase field{.element = 40000, .spec = {.ghosts = {2, 1}}};
  play({.grid = {.cells = {4, 3}, .ranks = {2, 1}, .periodic = {true, true}}, .fields = {field}},
       Route::shared_memory);
}

HaloPlan plan_of_cube(const GridSpec& spec, int rank, Stencil stencil) {
  const Decomposition decomposition = decomposition_of(spec);
  const Layout layout(decomposition.owned(rank).extents(), {.ghosts = 1}, "test");
  const std::vector<PlannedField> fields{{layout, 8, layout.nesting}};
  return plan_halo(decomposition, rank, fields, stencil);
}

TEST(HaloPlan, LooksOnlyAtNeighboursInAJobOfABillionRanks) {
  const GridSpec spec{
      .cells = {16000, 16000, 16000}, .ranks = {1000, 1000, 1000}, .periodic = {true, true, true}};
  EXPECT_EQ(plan_of_cube(spec, 999999999, Stencil::box).trades.size(), 26U);
  EXPECT_EQ(plan_of_cube(spec, 0, Stencil::star).trades.size(), 6U);
}

TEST(HaloPlan, BuffersHoldNoMoreThanTheFaces) {
  const GridSpec spec{.cells = {128, 128, 256}, .ranks = {1, 1, 2}, .periodic = {true, true, true}};
  const HaloPlan plan = plan_of_cube(spec, 1, Stencil::box);
  ASSERT_EQ(plan.trades.size(), 1U);
  std::size_t bytes = 0;
  for (const std::size_t capacity : cut_into_pieces(plan.trades[0], Route::shared_memory).lanes().capacities)
    bytes += capacity;
  EXPECT_EQ(bytes, 2U * 128 * 128 * 8);
}

}  // namespace
}  // namespace haloport::detail
