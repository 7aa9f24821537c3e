// Files of fields on index maps.
#include "halo/index_map_trial.hpp"
#include "restart/folder.hpp"
#include "support/expect_error.hpp"

namespace haloport::test {
namespace {

TEST(Restart, AMeshRestartsOnAnotherPartition) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    const Field<double> u =
        numbered_by_id(RandomMap(MapKind::ghosts, comm.size(), 500, 1).make(comm), {.components = 3});
    write_hdf5(folder / "mesh.h5", {{"u", u}});
    Series series(folder / "series.h5");
    series.append(0.5, {{"u", u}});

    const Comm fewer = comm.split(comm.rank() == 1 ? -1 : 0);
    const FieldSpec by_level{.components = 3, .component_order = ComponentOrder::outermost};
    Field<double> v =
        fewer ? Field<double>(RandomMap(MapKind::shared, fewer.size(), 500, 2).make(fewer), by_level)
              : Field<double>();
    read_hdf5(comm, folder / "mesh.h5", {{"u", v}});
    EXPECT_TRUE(!fewer || is_numbered_by_id(v));
    Field<double> w(RandomMap(MapKind::ghosts, comm.size(), 500, 3).make(comm), by_level);
    series.read(0, {{"u", w}});
    EXPECT_TRUE(is_numbered_by_id(w));

    Field<double> listed(IndexMap::from_lists(comm, 2, {}));
    EXPECT_REFUSED(write_hdf5(folder / "lists.h5", {{"u", listed}}), "dataset \"u\"", "has no ids");
    Field<double> shorter(RandomMap(MapKind::ghosts, comm.size(), 499, 3).make(comm), by_level);
    EXPECT_REFUSED(read_hdf5(folder / "mesh.h5", {{"u", shorter}}), "(500, 3)", "(499, 3)");
  });
}

TEST(Restart, AMeshLiesInTheFileInTheOrderOfItsIds) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    const int rank = comm.rank();
    Field<int> u(IndexMap(comm, {.owned = {1000 - rank, -1 - rank}}));
    u.fill([](const Index& id) { return id[0]; });
    write_hdf5(folder / "mesh.h5", {{"u", u}});
    Field<int> line(Grid(comm, {.cells = {2 * comm.size()}}));
    read_hdf5(folder / "mesh.h5", {{"u", line}});
    for (const int i : {0, 1}) {
      const int place = 2 * rank + i;
      EXPECT_EQ(line(i), place < comm.size() ? place - comm.size() : 1001 + place - 2 * comm.size());
    }
  });
}

}  // namespace
}  // namespace haloport::test
