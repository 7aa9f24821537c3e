// Plans are plain data, so one process can play every rank.
#include "halo/cartesian/halo_plan.hpp"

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

  [[nodiscard]] const Stage& stage() const { return plan.stages.at(0); }
  std::byte* storage(const Copy& copy) { return arrays[copy.array()].bytes.data(); }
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
      fields.push_back({layout, {.size = array.element}, wires[f]});
    }
    played.plan = plan_halo(decomposition, rank, fields, {.stencil = problem.stencil}, Flow::to_ghosts);
    EXPECT_TRUE(splits_rightly(problem, owned, played.plan.overlap.interior, played.plan.overlap.rims));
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
    for (const PeerTransfers& trade : rank.stage().trades) {
      const Pieces pieces = cut_into_pieces(trade, route);
      Sent& sent = mail[{&rank - ranks.data(), trade.rank}] = {{}, pieces.lanes().capacities};
      for (const Piece& piece : pieces.sends) {
        std::vector<std::byte>& buffer = sent.buffers.emplace_back(piece.bytes);
        for (const Copy& copy : piece.copies) copy(rank.storage(copy), buffer.data());
      }
    }
    rank.run(rank.stage().while_sending);
    for (TestArray& array : rank.arrays) {
      ASSERT_TRUE(array.holds(0, TestArray::Filled::from_own_cells, 0));
      array.write_owned(1);
    }
  }
  for (PlayedRank& rank : ranks) {
    for (const PeerTransfers& trade : rank.stage().trades) {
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
    rank.run(rank.stage().after_receiving);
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
    play(test::random_halo_case(1000 + static_cast<std::uint64_t>(seed), 2 + seed % 3, 40000),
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

Stage plan_of_cube(const GridSpec& spec, int rank, Stencil stencil) {
  const Decomposition decomposition = decomposition_of(spec);
  const Layout layout(decomposition.owned(rank).extents(), {.ghosts = 1}, "test");
  const std::vector<PlannedField> fields{{layout, element_type<double>, layout.nesting}};
  return plan_halo(decomposition, rank, fields, {.stencil = stencil}, Flow::to_ghosts).stages.at(0);
}

TEST(HaloPlan, LooksOnlyAtNeighboursInAJobOfABillionRanks) {
  const GridSpec spec{
      .cells = {16000, 16000, 16000}, .ranks = {1000, 1000, 1000}, .periodic = {true, true, true}};
  EXPECT_EQ(plan_of_cube(spec, 999999999, Stencil::box).trades.size(), 26U);
  EXPECT_EQ(plan_of_cube(spec, 0, Stencil::star).trades.size(), 6U);
}

TEST(HaloPlan, BuffersHoldNoMoreThanTheFaces) {
  const GridSpec spec{.cells = {128, 128, 256}, .ranks = {1, 1, 2}, .periodic = {true, true, true}};
  const Stage plan = plan_of_cube(spec, 1, Stencil::box);
  ASSERT_EQ(plan.trades.size(), 1U);
  std::size_t bytes = 0;
  for (const std::size_t capacity : cut_into_pieces(plan.trades[0], Route::shared_memory).lanes().capacities)
    bytes += capacity;
  EXPECT_EQ(bytes, 2U * 128 * 128 * 8);
}

struct Messages {
  std::size_t direct = 0;
  std::size_t in_stages = 0;
  bool stages_are_chosen = false;
};

Messages messages_on_a_torus(int axes, std::int64_t ranks, Stencil stencil = Stencil::box) {
  const Decomposition grid = decomposition_of({.cells = Index::filled(axes, 4 * ranks),
                                               .ranks = Index::filled(axes, ranks),
                                               .periodic = PerAxis<bool>::filled(axes, true)});
  const Layout layout(grid.owned(0).extents(), {.ghosts = 3}, "test");
  const std::vector<PlannedField> fields{{layout, element_type<double>, layout.nesting}};
  const auto count = [&](Corners corners) {
    std::size_t trades = 0;
    for (const Stage& stage :
         plan_halo(grid, 0, fields, {.stencil = stencil, .corners = corners}, Flow::to_ghosts).stages)
      trades += stage.trades.size();
    return trades;
  };
  return {count(Corners::direct), count(Corners::axis_by_axis),
          axis_by_axis_is_cheaper(grid, fields, {.stencil = stencil})};
}

TEST(HaloPlan, AxisByAxisTakesTwoMessagesAnAxisAndIsChosenForManyNeighbours) {
  const Messages six = messages_on_a_torus(6, 4);
  EXPECT_EQ(six.direct, 728U);
  EXPECT_EQ(six.in_stages, 12U);
  EXPECT_TRUE(six.stages_are_chosen);
  EXPECT_TRUE(messages_on_a_torus(4, 4).stages_are_chosen);
  EXPECT_FALSE(messages_on_a_torus(3, 4).stages_are_chosen);
  EXPECT_FALSE(messages_on_a_torus(6, 1).stages_are_chosen);
  EXPECT_FALSE(messages_on_a_torus(6, 4, Stencil::star).stages_are_chosen);
}

}  // namespace
}  // namespace haloport::detail
