// Fields on blocks in GPU memory.
#include "device/gpu.hpp"
#include "halo/block_trial.hpp"

namespace haloport::test {
namespace {

TEST_F(Device, RandomBlocksMatchTheDefinition) {
  const auto stream = new_stream();
  on_ranks({1, 3}, [&](const Comm& comm) {
    for (std::uint64_t seed = 900; seed < 906; ++seed) {
      SCOPED_TRACE(seed);
      try_blocks(comm, random_block_case(seed, comm.size()),
                 {[](std::size_t /*field*/, std::size_t bytes) { return device_array(bytes); }, copy_now,
                  seed % 2 == 0 ? stream.get() : nullptr});
    }
  });
}

TEST_F(Device, ABlockFieldIsFilledCopiedAndGathered) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const BlockGrid grid(comm, Domain::cubed_sphere({4, 4}), {.block = {2, 4}});
    BlockField<double> u(grid, {.ghosts = 1});
    BlockField<double> v(grid, on_device({.ghosts = 1}));
    for (BlockField<double>* field : {&u, &v}) {
      field->fill([](int tile, const Index& at) { return 100 * tile + 10 * at[0] + at[1]; });
      Halo(*field).exchange(*field);
      fill_corners(*field, 1);
    }
    const BlockField<double> copy = v;
    EXPECT_EQ(copy.memory(), Memory::device);
    EXPECT_TRUE(std::ranges::equal(storage_of(copy[1]), u[1].storage()));
    EXPECT_EQ(gather(copy), gather(u));
  });
}

}  // namespace
}  // namespace haloport::test
