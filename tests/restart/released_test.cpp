// Files that releases have written.
#include "restart/folder.hpp"

#include <haloport/haloport.hpp>

#include <gtest/gtest.h>

#include <complex>

namespace haloport::test {
namespace {

TEST(Restart, AFileOfTheFirstReleaseOpens) {
  on_any_ranks([](const Comm& comm) {
    const Grid grid(comm, {.cells = {5, 4}, .periodic = {true, false}});
    Field<double> u(grid, {.components = 2});
    Field<std::complex<float>> z(grid, {.staggered = {true, false}, .owned_face = Side::high});
    double time = 0;
    std::int64_t step = 0;
    read_hdf5(RELEASED_FILES "/state.h5", {{"fields/u", u}, {"fields/z", z}, {"time", time}, {"step", step}});
    EXPECT_EQ(time, 1.5);
    EXPECT_EQ(step, 42);
    for (const Index& cell : u.owned()) {
      for (const int c : {0, 1}) EXPECT_EQ(u(grid.to_local(cell), c), 1 + cell[0] + 13 * cell[1] + 169 * c);
    }
    for (const Index& point : z.owned())
      EXPECT_EQ(z(grid.to_local(point)),
                std::complex(static_cast<float>(point[0]), static_cast<float>(point[1])));
  });
}

TEST(Series, OneOfVersion1OpensAndGoesOn) {
  on_ranks({1, 3}, [](const Comm& world) {
    with_a_folder(world, [](const Comm& comm, const fs::path& folder) {
      if (comm.rank() == 0) fs::copy(RELEASED_FILES "/series.h5", folder);
      comm.barrier();
      const Grid grid(comm, {.cells = {5, 4}});
      Field<double> u(grid);
      std::int64_t step = 0;
      Series series(folder / "series.h5");
      EXPECT_EQ(series.read(-1, {{"u", u}, {"step", step}}), 0.5);
      series.append(1.0, {{"u", u}, {"step", step + 1}});
      EXPECT_EQ(series.times(), (std::vector{0.0, 0.5, 1.0}));
      for (const int number : {0, 1, 2}) {
        series.read(number, {{"u", u}, {"step", step}});
        EXPECT_EQ(step, 40 + number);
        for (const Index& cell : u.owned())
          EXPECT_EQ(u(grid.to_local(cell)), 1 + cell[0] + 13 * cell[1] + 169 * std::min(number, 1));
      }
    });
  });
}

}  // namespace
}  // namespace haloport::test
