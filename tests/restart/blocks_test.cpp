// Files of fields on blocks.
#include "restart/folder.hpp"

#include <gtest/gtest.h>

namespace haloport::test {
namespace {

TEST(Restart, ACubeRestartsOnOtherBlocksAndOnAGrid) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    const Domain cube = Domain::cubed_sphere({4, 4});
    const FieldSpec spec{.ghosts = 1, .staggered = {true, false}, .missing = -9};
    const auto value = [](std::int64_t tile, std::int64_t i, std::int64_t j) {
      return tile == 2 ? -9 : 100 * tile + 10 * i + j;
    };
    BlockField<float> u(
        BlockGrid(comm, cube,
                  {.block = {2, 3}, .needed = [](const Block& block) { return block.tile != 2; }}),
        spec);
    u.fill([&](int tile, const Index& at) { return value(tile, at[0], at[1]); });
    write_hdf5(folder / "cube.h5", {{"u", u}});
    Series series(folder / "series.h5");
    series.append(0, {{"u", u}});
    EXPECT_NE(bytes_of(folder / "series.h5").find("tile"), std::string::npos);

    Field<float> plain(Grid(comm, {.cells = {6, 5, 4}}));
    read_hdf5(folder / "cube.h5", {{"u", plain}});
    Field<float> wanted = plain;
    wanted.fill([&](const Index& at) { return value(at[0], at[1], at[2]); });
    EXPECT_TRUE(std::ranges::equal(plain.storage(), wanted.storage()));
    BlockField<float> v(BlockGrid(comm, cube, {.block = {3, 1}}), spec);
    series.read(0, {{"u", v}});
    EXPECT_EQ(gather(v), gather(wanted));
  });
}

}  // namespace
}  // namespace haloport::test
