// Files of particles.
#include "restart/folder.hpp"
#include "support/expect_error.hpp"

namespace haloport::test {
namespace {

TEST(Restart, ParticlesRestartOnOtherRanksEvenIfThereAreNone) {
  in_a_folder([](const Comm& comm, const fs::path& folder) {
    const GridSpec square{.cells = {8, 8}, .periodic = true};
    for (const int count : {7, 0}) {
      std::vector<std::array<float, 2>> x;
      std::vector<int> id;
      for (int each = 0; comm.rank() == 0 && each < count; ++each) {
        x.push_back({static_cast<float>(id.emplace_back(each)), 0.5F});
      }
      Particles written(Grid(comm, square), {.reach = 1});
      written.migrate(x, id);
      written.find_ghosts(x, id);
      write_hdf5(folder / "ions.h5", {{"x", written.field(x)}, {"id", written.field(id)}});
      EXPECT_REFUSED(written.share_in_file(folder / "ions.h5", "x"), "call Particles::drop_ghosts first");

      const Comm some = comm.split(comm.rank() < 2 ? 0 : 1);
      Particles read(Grid(some, square));
      EXPECT_REFUSED(read.share_in_file(folder / "ions.h5", "v"), "there is no array \"v\"");
      x.assign(static_cast<std::size_t>(read.share_in_file(folder / "ions.h5", "x")), {});
      id.assign(x.size(), -1);
      read_hdf5(folder / "ions.h5", {{"x", read.field(x)}, {"id", read.field(id)}});
      read.migrate(x, id);
      EXPECT_EQ(sum(read.field(id)), count * (count - 1) / 2);
      EXPECT_EQ(some.sum(std::ssize(x)), count);
      for (std::size_t i = 0; i < x.size(); ++i)
        EXPECT_EQ(x[i], (std::array{static_cast<float>(id[i]), 0.5F}));
      comm.barrier();
    }
  });
}

}  // namespace
}  // namespace haloport::test
