// It takes 25 ranks before a blocking exchange goes axis by axis of its own accord.
#include "halo/options_trial.hpp"
#include "support/ranks.hpp"

namespace haloport::test {
namespace {

TEST(ManyNeighbours, OnlyABlockingExchangeGoesAxisByAxis) {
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

}  // namespace
}  // namespace haloport::test
