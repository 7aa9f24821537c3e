// Redistributions between index maps.
#include "halo/index_map_trial.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <set>

namespace haloport::test {
namespace {

TEST(Repartition, MovesEachIdToItsNewEntriesAndBack) {
  on_ranks({1, 2, 5}, [](const Comm& comm) {
    for (std::uint64_t round = 0; round < 5; ++round) {
      const auto map = [&](std::uint64_t bit) {
        return RandomMap((round & bit) != 0 ? MapKind::shared : MapKind::ghosts, comm.size(),
                         round < 4 ? 70 : 9000, 2 * round + bit)
            .make(comm);
      };
      const IndexMap before = map(1);
      const IndexMap after = map(2);
      Field<double> u = numbered_by_id(before, {.components = 3});
      Field<double> v = numbered_by_id(before, {.components = 2});
      Field<double> new_u(after, {.components = 3, .component_order = ComponentOrder::outermost});
      Field<double> new_v(after, {.components = 2});
      Redistribution plan({u, v}, {new_u, new_v});
      plan.run({u, v}, {new_u, new_v});
      EXPECT_TRUE(is_numbered_by_id(new_u) && is_numbered_by_id(new_v)) << round;
      u.fill(-1);
      v.fill(-1);
      plan.reversed().start({new_u, new_v}, {u, v}).finish();
      EXPECT_TRUE(is_numbered_by_id(u) && is_numbered_by_id(v)) << round;
    }
  });
}

TEST(Repartition, GoesToFewerRanksBesideAPairOnGrids) {
  on_ranks({4}, [](const Comm& comm) {
    const Comm half = comm.split(comm.rank() % 2 == 1 ? 0 : -1, -comm.rank());
    const Field<double> u = numbered_by_id(RandomMap(MapKind::ghosts, 4, 40, 1).make(comm), {});
    Field<double> v = half ? Field<double>(RandomMap(MapKind::ghosts, 2, 40, 2).make(half)) : Field<double>();
    Field<int> rows(Grid(comm, {.cells = {4, 4}, .ranks = {4, 1}}));
    Field<int> columns(Grid(comm, {.cells = {4, 4}, .ranks = {1, 4}}));
    rows.fill([](const Index& cell) { return 4 * cell[0] + cell[1]; });
    Redistribution({rows, u}, {columns, v}).run({rows, u}, {columns, v});
    EXPECT_TRUE(!half || is_numbered_by_id(v));
    EXPECT_EQ(columns(3, 0), 12 + comm.rank());
  });
}

TEST(Repartition, GatherAndScatterGoByTheOrderOfTheIds) {
  on_ranks({1, 3, 6}, [](const Comm& comm) {
    for (const auto& [kind, count] :
         {std::pair(MapKind::ghosts, 90), std::pair(MapKind::shared, 90), std::pair(MapKind::ghosts, 2)}) {
      const RandomMap problem(kind, comm.size(), count, 4);
      std::set<std::int64_t> ids;
      for (const auto& entries : problem.ranks) {
        for (const RandomMap::Entry& entry : entries) ids.insert(entry.id);
      }
      std::vector<double> whole;
      for (const std::int64_t id : ids) whole.insert(whole.end(), {number_of_id(id, 0), number_of_id(id, 1)});
      Field<double> u(problem.make(comm), {.components = 2, .component_order = ComponentOrder::outermost});
      scatter(whole, u);
      EXPECT_TRUE(is_numbered_by_id(u));
      EXPECT_EQ(gather(u, comm.size() - 1), comm.rank() == comm.size() - 1 ? whole : std::vector<double>());
    }
  });
}

TEST(Repartition, RefusesMapsThatDoNotMatchOnAllRanks) {
  on_ranks({2}, [](const Comm& comm) {
    const int rank = comm.rank();
    const IndexMap map(comm, {.owned = {rank}});
    Field<double> u(map);
    Field<double> more(IndexMap(comm, {.owned = {1 - rank, rank + 2}}));
    Field<double> listed(IndexMap::from_lists(comm, 1, {}));
    Field<double> line(Grid(comm, {.cells = {2}}));
    Field<double> twin(map);
    EXPECT_REFUSED(Redistribution(u, more), "the target has id", "but the source has it on no rank");
    EXPECT_REFUSED(Redistribution(more, u), "the source has id", "but the target has it on no rank");
    EXPECT_REFUSED(Redistribution(u, listed), "has no ids");
    EXPECT_REFUSED(gather(listed), "has no ids");
    EXPECT_REFUSED(Redistribution(u, rank == 0 ? twin : line), "give two fields on index maps");
    EXPECT_REFUSED(Redistribution(u, Field<float>(map)), "float32", "float64");
    EXPECT_REFUSED(Redistribution(u, Field<double>(map, {.components = 1 + rank})), "2 components");
    EXPECT_REFUSED(Redistribution(u, twin, {.axes = {0}}), "axes is for");
    EXPECT_REFUSED(redistribute(u, u), "overlap");
    EXPECT_REFUSED(Redistribution(u, twin).run(u, listed), "the plan was made for", "index map of 2 ids");
  });
}

}  // namespace
}  // namespace haloport::test
