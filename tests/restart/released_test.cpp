// Files that releases have written.
#include "support/ranks.hpp"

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

}  // namespace
}  // namespace haloport::test
