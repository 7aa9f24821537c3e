// It takes 25 ranks before a plan goes axis by axis of its own accord.
#include "halo/options_trial.hpp"
#include "support/ranks.hpp"

#include <algorithm>

namespace haloport::test {
namespace {

TEST(ManyNeighbours, APlanGoesAxisByAxisAndItsStartStillReadsAll) {
  on_ranks({25}, [](const Comm& comm) {
    const FieldSpec spec{.ghosts = {2, 2},
                         .staggered = {false, false},
                         .walls = {Wall::none(), Wall::none()},
                         .factors = {1, -1}};
    const GridSpec shape{.cells = {5, 5}, .ranks = {5, 5}, .periodic = {true, true}};
    try_options(comm, {.base = {.grid = shape, .fields = {{.spec = spec}}},
                       .elements = {element_type<double>},
                       .halo = {.layers = spec.ghosts}});

    const Grid grid(comm, shape);
    Field<std::int64_t> u(grid, {.ghosts = 2});
    Halo halo(u);
    EXPECT_EQ(halo.peers().size(), 8U);
    EXPECT_EQ(Halo({.corners = Corners::direct}, u).peers().size(), 24U);
    u(0, 0) = comm.rank();
    PendingExchange pending = halo.start(u);
    u(0, 0) = -1;
    pending.finish();
    EXPECT_EQ(u(2, 0), (comm.rank() + 10) % 25);
  });
}

// The peers' corners pass through the rank that cancels, and its plan may be gone by then.
TEST(ManyNeighbours, ARankThatCancelsStillServesItsPeers) {
  on_ranks({25}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {5, 5}, .ranks = {5, 5}, .periodic = true});
    for (const bool sums : {false, true}) {
      Field<std::int64_t> u(grid, {.ghosts = 2});
      std::ranges::fill(u.storage(), comm.rank());
      if (comm.rank() == 12) {
        Halo halo(u);
        (sums ? halo.start_accumulate(u) : halo.start(u)).cancel();
      } else {
        sums ? Halo(u).accumulate(u) : Halo(u).exchange(u);
      }
      comm.barrier();
      const std::int64_t diagonal = (comm.rank() / 5 + 1) % 5 * 5 + (comm.rank() + 1) % 5;
      if (comm.rank() == 12) {
        EXPECT_EQ(u(0, 0), 12);
      } else {
        EXPECT_EQ(sums ? u(0, 0) : u(1, 1), sums ? 24 * 25 / 2 : diagonal);
      }
    }
  });
}

}  // namespace
}  // namespace haloport::test
