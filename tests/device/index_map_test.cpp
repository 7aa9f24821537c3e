// Index maps with fields in GPU memory.
#include "device/gpu.hpp"
#include "halo/index_map_trial.hpp"

namespace haloport::test {
namespace {

TEST_F(Device, RandomIndexMapsMatchTheDefinition) {
  const auto stream = new_stream();
  on_ranks({1, 3}, [&](const Comm& comm) {
    for (std::uint64_t round = 0; round < 14; ++round) {
      // In every fourth case some ranks' fields, or some of a rank's, stay on the host.
      const auto allocate = [&](std::size_t field, std::size_t bytes) {
        return round % 4 == 3 && (field + static_cast<std::size_t>(comm.rank())) % 2 == 1
                   ? nullptr
                   : device_array(bytes);
      };
      try_index_map(comm, static_cast<MapKind>(round % 3), round == 12 ? 5000 : 40, 700 + round,
                    {allocate, copy_now, round % 2 == 0 ? stream.get() : nullptr});
    }
  });
}

TEST_F(Device, AMeshIsRepartitionedGatheredAndSummed) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const FieldSpec spec{.components = 2};
    const Field<double> u = numbered_by_id(RandomMap(MapKind::ghosts, comm.size(), 300, 1).make(comm), spec);
    Field<double> v(RandomMap(MapKind::shared, comm.size(), 300, 2).make(comm), on_device(spec));
    Field<double> w(RandomMap(MapKind::ghosts, comm.size(), 300, 3).make(comm), on_device(spec));
    redistribute(u, v);
    redistribute(v, w);
    EXPECT_TRUE(std::ranges::equal(storage_of(w), numbered_by_id(w.index_map(), spec).storage()));
    EXPECT_EQ(gather(w), gather(u));
    EXPECT_EQ(exact_sum(v), exact_sum(u));
  });
}

}  // namespace
}  // namespace haloport::test
