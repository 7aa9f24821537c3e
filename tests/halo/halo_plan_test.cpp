// Plans are plain data, so one process can play every rank.
#include "halo/cartesian/halo_plan.hpp"

#include "exchange/edge_cache.hpp"
#include "exchange/played_ranks.hpp"
#include "halo/options_reference.hpp"
#include "support/random.hpp"

#include <algorithm>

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

void play(const HaloCase& problem, Link link) {
  SCOPED_TRACE(describe(problem));
  const Decomposition decomposition = decomposition_of(problem.grid);
  std::vector<std::vector<TestArray>> arrays(static_cast<std::size_t>(Box{0, problem.grid.ranks}.volume()));
  test::PlayedRanks ranks(link);
  std::vector<Nesting> wires;
  for (std::size_t rank = 0; rank < arrays.size(); ++rank) {
    const Box owned = decomposition.owned(static_cast<int>(rank));
    std::vector<PlannedField> fields;
    std::vector<std::byte*> storages;
    for (std::size_t f = 0; f < problem.fields.size(); ++f) {
      TestArray& array = arrays[rank].emplace_back(problem, f, owned, rank * 10 + f);
      const Layout layout(owned.extents(), array.spec, "test");
      if (rank == 0) wires.push_back(layout.nesting);
      fields.push_back({layout, {.size = array.element}, wires[f]});
      storages.push_back(array.bytes.data());
    }
    const HaloPlan plan = plan_halo(decomposition, static_cast<int>(rank), fields,
                                    {.stencil = problem.stencil}, Flow::to_ghosts);
    EXPECT_TRUE(splits_rightly(problem, owned, plan.overlap.interior, plan.overlap.rims));
    ranks.add(plan.started.value_or(plan.exchange), storages);
  }
  ranks.start();
  for (std::vector<TestArray>& of_rank : arrays) {
    for (TestArray& array : of_rank) {
      ASSERT_TRUE(array.holds(0, TestArray::Filled::from_own_cells, 0));
      array.write_owned(1);
    }
  }
  ranks.finish();
  for (const std::vector<TestArray>& of_rank : arrays) {
    for (const TestArray& array : of_rank) ASSERT_TRUE(array.holds(1, TestArray::Filled::all, 0));
  }
}

// The storage of all fields on all ranks, with numbers whose sum depends on their order.
class RandomFields {
 public:
  explicit RandomFields(const test::OptionsCase& problem)
      : grid_(decomposition_of(problem.base.grid)), spec_(problem.halo) {
    std::ranges::sort(spec_.components);
    test::Random random(1);
    for (int rank = 0; rank < Box{0, problem.base.grid.ranks}.volume(); ++rank) {
      std::vector<PlannedField>& fields = fields_.emplace_back();
      for (test::FieldCase field : problem.base.fields) {
        const ElementType element = problem.elements[fields.size()];
        const test::TestLayout stored(field.spec, grid_.owned(rank), field.padded, random.bits());
        const Layout layout(grid_.owned(rank).extents(), field.spec, "test");
        fields.push_back({layout, element, rank == 0 ? layout.nesting : fields_[0][fields.size()].wire});
        std::vector<std::byte>& bytes = storages_.emplace_back(stored.size * element.size);
        for (std::size_t at = 0; at < bytes.size(); at += element.size)
          test::write_exact(element, static_cast<double>(random.between(1, 9999)) / 97, &bytes[at]);
      }
    }
  }

  [[nodiscard]] bool goes_in_stages() const {
    for (std::size_t rank = 0; rank < fields_.size(); ++rank) {
      if (!grid_.owned(static_cast<int>(rank)).empty())
        return plan_halo(grid_, static_cast<int>(rank), fields_[rank], spec_, Flow::to_ghosts)
            .started.has_value();
    }
    return false;
  }

  [[nodiscard]] std::vector<std::vector<std::byte>> after(Flow flow, Corners corners,
                                                          bool started = false) const {
    std::vector<std::vector<std::byte>> result = storages_;
    auto storage = result.begin();
    HaloSpec spec = spec_;
    spec.corners = corners;
    test::PlayedRanks ranks(Link::mpi_on_node);
    for (std::size_t rank = 0; rank < fields_.size(); ++rank) {
      const auto plan_of = [&](Flow of) {
        return plan_halo(grid_, static_cast<int>(rank), fields_[rank], spec, of);
      };
      const HaloPlan plan = plan_of(flow);
      EdgeSizes edges;
      edges.add(plan_of(Flow::to_ghosts).exchange);
      for (const Stage& stage : plan.exchange.stages) {
        for (const PeerTransfers& peer : stage.peers) EXPECT_TRUE(edges.peers.contains(peer.rank));
      }
      std::vector<std::byte*> arrays;
      while (arrays.size() < fields_[rank].size()) arrays.push_back(storage++->data());
      ranks.add(started ? plan.started.value_or(plan.exchange) : plan.exchange, arrays);
    }
    ranks.start();
    ranks.finish();
    return result;
  }

 private:
  Decomposition grid_;
  HaloSpec spec_;
  std::vector<std::vector<PlannedField>> fields_;
  std::vector<std::vector<std::byte>> storages_;
};

// The tests on real ranks compare direct messages with the definition.
TEST(HaloPlan, StagesThatTheLibraryChoseGiveTheBitsOfDirectMessages) {
  int in_stages = 0;
  for (std::uint64_t seed = 0; seed < 3000 && in_stages < 25; ++seed) {
    const test::OptionsCase problem = test::random_options_case(seed, seed % 2 == 0 ? 108 : 150, 30);
    const RandomFields fields(problem);
    if (!fields.goes_in_stages()) continue;
    ++in_stages;
    SCOPED_TRACE(describe(problem.base));
    const auto exchanged = fields.after(Flow::to_ghosts, Corners::direct);
    EXPECT_TRUE(fields.after(Flow::to_ghosts, Corners::automatic) == exchanged);
    EXPECT_TRUE(fields.after(Flow::to_ghosts, Corners::automatic, true) == exchanged);
    EXPECT_TRUE(fields.after(Flow::to_owners, Corners::automatic) ==
                fields.after(Flow::to_owners, Corners::direct));
  }
  EXPECT_EQ(in_stages, 25);
}

TEST(HaloPlan, FillsEveryGhostOfSmallRandomGrids) {
  for (int seed = 0; seed < 600; ++seed)
    play(test::random_halo_case(static_cast<std::uint64_t>(seed), 1 + seed % 12, 400), Link::memory);
}

TEST(HaloPlan, FillsEveryGhostWhenMessagesGoInPieces) {
  for (int seed = 0; seed < 60; ++seed) {
    play(test::random_halo_case(1000 + static_cast<std::uint64_t>(seed), 2 + seed % 3, 40000),
         seed % 2 == 0 ? Link::mpi_on_node : Link::memory);
  }
}

TEST(HaloPlan, FillsEveryGhostOnThousandsOfRanks) {
  const test::FieldCase field{.element = 4, .spec = {.ghosts = Ghosts::low_high({1, 3, 1}, {2, 1, 1})}};
  play({.grid = {.cells = {37, 20, 50}, .ranks = {16, 12, 14}, .periodic = {true, true, false}},
        .fields = {field}},
       Link::mpi_on_node);
  play({.grid = {.cells = {3000, 3, 2}, .ranks = {4099, 1, 1}, .periodic = {true, false, true}},
        .fields = {field}},
       Link::mpi_on_node);
}

TEST(HaloPlan, CutsAnElementLargerThanAPiece) {
  const test::FieldCase field{.element = 40000, .spec = {.ghosts = {2, 1}}};
  play({.grid = {.cells = {4, 3}, .ranks = {2, 1}, .periodic = {true, true}}, .fields = {field}},
       Link::memory);
}

ExchangePlan plan_of_cube(const GridSpec& spec, int rank, Stencil stencil) {
  const Decomposition decomposition = decomposition_of(spec);
  const Layout layout(decomposition.owned(rank).extents(), {.ghosts = 1}, "test");
  const std::vector<PlannedField> fields{{layout, element_type<double>, layout.nesting}};
  return plan_halo(decomposition, rank, fields, {.stencil = stencil}, Flow::to_ghosts).exchange;
}

TEST(HaloPlan, LooksOnlyAtNeighboursInAJobOfABillionRanks) {
  const GridSpec spec{
      .cells = {16000, 16000, 16000}, .ranks = {1000, 1000, 1000}, .periodic = {true, true, true}};
  EXPECT_EQ(plan_of_cube(spec, 999999999, Stencil::box).stages.at(0).peers.size(), 26U);
  EXPECT_EQ(plan_of_cube(spec, 0, Stencil::star).stages.at(0).peers.size(), 6U);
}

TEST(HaloPlan, BuffersHoldNoMoreThanTheFaces) {
  const GridSpec spec{.cells = {128, 128, 256}, .ranks = {1, 1, 2}, .periodic = {true, true, true}};
  EdgeSizes edges;
  edges.add(plan_of_cube(spec, 1, Stencil::box));
  ASSERT_EQ(edges.peers.size(), 1U);
  std::size_t bytes = 0;
  for (const std::size_t capacity : edges.peers[0].shared) bytes += capacity;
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
    std::size_t peers = 0;
    for (const Stage& stage :
         plan_halo(grid, 0, fields, {.stencil = stencil, .corners = corners}, Flow::to_ghosts)
             .exchange.stages)
      peers += stage.peers.size();
    return peers;
  };
  return {count(Corners::direct), count(Corners::axis_by_axis),
          plan_halo(grid, 0, fields, {.stencil = stencil}, Flow::to_ghosts).started.has_value()};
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
