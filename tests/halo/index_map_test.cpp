// Halos on index maps.
#include "halo/index_map_trial.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <chrono>
#include <thread>

namespace haloport::test {
namespace {

TEST(MeshHalo, RandomMapsMatchTheDefinition) {
  on_ranks({1, 2, 3, 5, 8}, [](const Comm& comm) {
    for (std::uint64_t round = 0; round < 18; ++round)
      try_index_map(comm, static_cast<MapKind>(round % 3), round < 3 ? 2 : 60,
                    100 * static_cast<std::uint64_t>(comm.size()) + round);
  });
}

TEST(MeshHalo, ListsOfManyPiecesMatchTheDefinition) {
  on_ranks({2}, [](const Comm& comm) {
    for (std::uint64_t seed = 0; seed < 6; ++seed)
      try_index_map(comm, static_cast<MapKind>(seed % 3), 20'000, seed);
  });
}

TEST(MeshHalo, KeepsTheCallersOrderAndAddsEveryGhost) {
  on_ranks({3}, [](const Comm& comm) {
    constexpr std::int64_t huge = std::int64_t{1} << 62;
    const std::array<IndexMapSpec, 3> specs{{{.owned = {16, 0, 8, -1, 12, huge, 9, 10}, .ghosts = {10}},
                                             {.ghosts = {12, 10, 9, 16, 8, huge, -1, 0, 10}},
                                             {}}};
    const IndexMap map(comm, specs[static_cast<std::size_t>(comm.rank())]);
    Field<std::int64_t> u(map);
    u.fill([](const Index& id) { return id[0]; });
    Halo halo(u);
    halo.exchange(u);
    EXPECT_TRUE(std::ranges::equal(u.storage(), map.ids()));
    for (std::int64_t entry = map.owned_count(); entry < map.size(); ++entry) u(entry) = comm.rank() + 1;
    halo.accumulate(u);
    EXPECT_TRUE(comm.rank() != 0 ||
                std::ranges::equal(u.storage(), Integers{18, 2, 10, 1, 14, huge + 2, 11, 15, 1}));
  });
}

TEST(MeshHalo, ADelayedSenderChangesNoBitOfACombination) {
  on_ranks({3}, [](const Comm& comm) {
    Field<double> u(IndexMap::shared(comm, {7}));
    Halo halo(u);
    for (int late = 0; late < 3; ++late) {
      u(0) = std::array{1e16, 1.0, -1e16}[static_cast<std::size_t>(comm.rank())];
      if (comm.rank() == late) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      halo.combine(u);
      EXPECT_EQ(u(0), 0);  // (1e16 + 1) - 1e16
    }
  });
}

TEST(MeshHalo, ACombinationReadsTheInteriorWhenItFinishes) {
  on_ranks({1, 3}, [](const Comm& comm) {
    Field<int> u(IndexMap::shared(comm, {-1, comm.rank(), comm.rank(), -1}));
    Halo halo(u);
    for (const std::int64_t entry : halo.rim_entries()) u(entry) = comm.rank() + 1;
    PendingExchange pending = halo.start_combine(u);
    for (const std::int64_t entry : pending.interior_entries())
      u(entry) = entry % 3 == 0 ? 1 : 10 * static_cast<int>(entry);
    pending.finish();
    const int ends = comm.size() * (comm.size() + 1);
    EXPECT_TRUE(std::ranges::equal(u.storage(), std::array{ends, 30, 30, ends}));
  });
}

TEST(MeshHalo, ARunAllocatesNothing) {
  on_ranks({1, 3}, [](const Comm& comm) {
    Field<double> u(RandomMap(MapKind::ghosts, comm.size(), 100, 1).make(comm));
    Field<double> v(RandomMap(MapKind::shared, comm.size(), 100, 1).make(comm));
    Halo with_ghosts(u);
    Halo shared(v);
    with_ghosts.accumulate(u);
    const long before = allocations();
    with_ghosts.exchange(u);
    with_ghosts.accumulate(u);
    shared.combine(v);
    EXPECT_EQ(allocations(), before);
  });
}

TEST(MeshHalo, RefusesWhatIsForAnotherKindOfGrid) {
  on_ranks({2}, [](const Comm& comm) {
    const IndexMap map(comm, {.owned = {comm.rank()}, .ghosts = {1 - comm.rank()}});
    Field<double> u(map);
    Field<double> shared(IndexMap::shared(comm, {1, 2}));
    Field<double> box(Grid(comm, {.cells = {4}}));
    EXPECT_REFUSED(u.grid(), "Field::grid", "index_map");
    EXPECT_REFUSED(u.local(), "Field::local", "owned_count");
    EXPECT_REFUSED(Halo(u).interior(), "use Halo::interior_entries");
    EXPECT_REFUSED(Halo(u).rims(), "use Halo::rim_entries");
    EXPECT_REFUSED(Halo(box).rim_entries(), "rim_entries is for fields on an index map");
    EXPECT_REFUSED(Halo(u).combine(u), "combine is for fields of IndexMap::shared");
    EXPECT_REFUSED(Halo(box).combine(box), "combine is for");
    EXPECT_REFUSED(Halo(shared).exchange(shared), "use Halo::combine");
    EXPECT_REFUSED(Halo(shared).accumulate(shared), "use Halo::combine");
    EXPECT_REFUSED(Halo(shared, shared).combine(shared, shared), "given twice");
    EXPECT_REFUSED(Halo(u).exchange(shared), "a shared index map of 2 ids");
    EXPECT_REFUSED(Halo(u, box), "make a Halo for each");
    EXPECT_REFUSED(Halo(comm.rank() == 0 ? u : box), "an index map of 2 ids");
    EXPECT_REFUSED((Field<double>(map, {.ghosts = 1})), "ghosts is for fields on a Grid");
    EXPECT_REFUSED((Field<double>(map, {.staggered = true})), "staggered is for");
    EXPECT_REFUSED((Field<double>(map, {.walls = Wall::even()})), "walls is for");
    EXPECT_REFUSED((Field<double>(map, {.factors = -1})), "factors is for");
    EXPECT_REFUSED((Halo({.stencil = Stencil::star}, u)), "stencil is for");
    EXPECT_REFUSED((Halo({.axes = {0}}, u)), "axes is for");
    EXPECT_REFUSED((Halo({.sides = Sides::low}, u)), "sides is for");
    EXPECT_REFUSED((Halo({.parity = Parity::odd}, u)), "parity is for");
    EXPECT_REFUSED((Halo({.corners = Corners::direct}, u)), "corners is for");
    EXPECT_REFUSED((Halo({.layers = 2}, u)), "layers is 2", "1 ring");
    EXPECT_REFUSED((Halo({.layers = 1}, shared)), "no rings");
    EXPECT_REFUSED(exact_sum(u, {0}), "no axes");
    EXPECT_REFUSED(dot(u, shared), "dot: one field has");
    EXPECT_REFUSED(Halo(shared).combine(comm.rank() == 0 ? Reduction::min : Reduction::sum, shared),
                   "sum on rank 1 but min on rank 0");
  });
}

}  // namespace
}  // namespace haloport::test
