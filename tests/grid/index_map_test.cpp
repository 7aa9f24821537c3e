// Making index maps, and sums over their fields.
#include "halo/index_map_trial.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <set>

namespace haloport::test {
namespace {

TEST(IndexMap, RefusesAnIdWithTwoOwnersOrNoneOnAllRanks) {
  on_ranks({2, 5}, [](const Comm& comm) {
    const int rank = comm.rank();
    EXPECT_REFUSED((IndexMap(comm, {.owned = {rank < 2 ? 2 : 10 + rank}})),
                   "id 2 is owned by rank 0 and by rank 1");
    EXPECT_REFUSED((IndexMap(comm, {.owned = {10 + rank}, .ghosts = {rank == 1 ? 5 : 10}})),
                   "id 5 is a ghost on rank 1, but no rank owns it");
    EXPECT_REFUSED((IndexMap(comm, {.owned = {rank, rank == 1 ? 1 : -1 - rank}})),
                   "rank 1 owns id 1 twice, as entry 0 and entry 1");
    EXPECT_REFUSED((IndexMap(comm, {.owned = {rank}, .ghosts = {0}, .rings = {rank == 1 ? 0 : 1}})),
                   "in ring 0", "on rank 1");
    EXPECT_REFUSED((IndexMap(comm, {.owned = {rank}, .ghosts = {0}, .rings = {1, 1}})),
                   "2 numbers for 1 ghost");
    EXPECT_REFUSED((rank == 0 ? IndexMap(comm, {}) : IndexMap::shared(comm, {})),
                   "the call is IndexMap::shared on rank 1");
    EXPECT_EQ(IndexMap(comm, {.owned = {rank}}).global_count(), comm.size());
  });
}

TEST(IndexMap, RefusesListsThatDisagreeOnAllRanks) {
  on_ranks({2, 4}, [](const Comm& comm) {
    using Lists = std::vector<NeighbourLists>;
    const auto make = [&](const Lists& first, const Lists& second) {
      return IndexMap::from_lists(comm, 5, comm.rank() == 0 ? first : comm.rank() == 1 ? second : Lists());
    };
    const Lists expects_three{{.rank = 1, .receive = {0, 2, 4}}};
    EXPECT_REFUSED(make(expects_three, {{.rank = 0, .send = {1, 2}}}),
                   "rank 0 expects 3 entries from rank 1, which sends it 2");
    EXPECT_REFUSED(make(expects_three, {}), "rank 0 expects 3 entries from rank 1, which sends it 0");
    EXPECT_REFUSED(make({}, {{.rank = 0, .send = {1}}}),
                   "rank 0 expects 0 entries from rank 1, which sends it 1");
    EXPECT_REFUSED(make({{.rank = 1, .receive = {5}}}, {}), "entry 5, but the size is 5", "on rank 0");
    EXPECT_REFUSED(make({}, {{.rank = 0, .send = {-1}}}), "entry -1", "on rank 1");
    EXPECT_REFUSED(make({{.rank = 1, .receive = {1, 1}}}, {}), "received twice");
    EXPECT_REFUSED(make({{.rank = 1, .send = {1}, .receive = {1}}}, {}), "which is a ghost");
    EXPECT_REFUSED(make({{.rank = 1}, {.rank = 1}}, {}), "rank 1 is a neighbour twice");
    EXPECT_REFUSED(make({{.rank = 9}}, {}), "a neighbour", "9");
    EXPECT_REFUSED(IndexMap::from_lists(comm, std::int64_t{1} << 31, {}), "2^31");

    const IndexMap map = make(expects_three, {{.rank = 0, .send = {3, 3, 1}}});
    EXPECT_EQ(map.owned_count(), comm.rank() == 0 ? 2 : 5);
    EXPECT_EQ(map.owns(2), comm.rank() != 0);
    EXPECT_TRUE(map.owns(3));
    EXPECT_REFUSED(map.owns(5), "no entry 5");
    EXPECT_EQ(map.describe().ends_with("sends 3 entries, receives 0\n"), comm.rank() == 1);
  });
}

TEST(IndexMap, TakesIdsOfAnyIntegerType) {
  on_ranks({1}, [](const Comm& comm) {
    const std::vector<std::uint64_t> owned{~std::uint64_t{0}, 3};
    EXPECT_EQ(IndexMap::shared(comm, {owned[0], 1}).ids()[0], -1);
    EXPECT_TRUE(std::ranges::equal(IndexMap(comm, {.owned = owned, .ghosts = std::set<short>{3, -1}}).ids(),
                                   std::array{-1, 3, -1, 3}));
  });
}

TEST(IndexMap, SumsCountEachIdOnce) {
  on_ranks({1, 4}, [](const Comm& comm) {
    for (const MapKind kind : {MapKind::ghosts, MapKind::lists, MapKind::shared}) {
      const RandomMap problem(kind, comm.size(), 50, 3);
      const IndexMap map = problem.make(comm);
      const auto value = [](std::int64_t id, std::int64_t component) {
        return static_cast<double>(id % 1000 + component);
      };
      Field<double> u(map, {.components = 2});
      Field<double> v(map, {.components = 2, .component_order = ComponentOrder::outermost});
      for (std::int64_t at = 0;
           const auto& [id, ring] : problem.ranks[static_cast<std::size_t>(comm.rank())]) {
        for (const int component : {0, 1})
          u(at, component) = v(at, component) = ring == 0 ? value(id, component) : 1e9;
        ++at;
      }
      std::set<std::int64_t> ids;
      for (const auto& entries : problem.ranks) {
        for (const RandomMap::Entry& entry : entries) ids.insert(entry.id);
      }
      std::array<double, 4> wanted{0, 0, 0, -1e9};
      for (const std::int64_t id : ids) {
        const double first = value(id, 0);
        wanted = {wanted[0] + 2 * first + 1, wanted[1] + first * first + (first + 1) * (first + 1),
                  wanted[2] + first, std::max(wanted[3], first + 1)};
      }
      EXPECT_EQ((std::array{sum(u), dot(u, v), exact_sum(u.component(0)), max(v)}), wanted);
      EXPECT_EQ(exact_dot(u, u), wanted[1]);
    }
  });
}

}  // namespace
}  // namespace haloport::test
