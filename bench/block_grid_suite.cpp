// Halos on grids of blocks.
#include "cube.hpp"
#include "packed_cube.hpp"
#include "suites.hpp"

#include <chrono>

namespace haloport::bench {

namespace {

Table one_block_a_rank(const Harness& harness) {
  Table table{.title = "one block a rank " + harness.route_text(),
              .columns = {"Haloport", "the plan of a Grid"},
              .comparisons = {{.worst_target = 1 / 1.2}}};
  for (const CubeCase& which : cube_cases(harness, {1, 2})) {
    if (which.side < 16 && !harness.quick()) continue;
    const Grid grid = which.grid(harness.world());
    Cubes<double> cube(grid, which.width);
    Field<double>& u = cube.fields[0];
    const BlockFieldView<double> v(
        BlockGrid::from_owned(grid.comm(), Domain::box(grid.cells(), true), {{0, grid.owned()}}),
        std::vector{u.storage()}, {.ghosts = which.width});
    Halo on_blocks(v);
    Halo on_grid(u);
    harness.race(
        table, which.label(),
        {cube.contender([&] { on_blocks.exchange(v); }), cube.contender([&] { on_grid.exchange(u); })});
  }
  return table;
}

// Three layers of ghosts round each of 24 blocks.
class SphereCase {
 public:
  SphereCase(const Comm& world, int side, Order order)
      : u(BlockGrid(world, Domain::cubed_sphere({2 * side, 2 * side, levels}), {.block = {side, side}}),
          {.ghosts = {width, width, 0}, .order = order}),
        side_(side) {}

  Contender contender(const std::function<void()>& run) {
    const auto verify = [this, run] {
      write_rims();
      run();
      bool right = true;
      for_each_column(true, [&](double* column, std::int64_t stride, double first) {
        right &= column[0] == first && column[(levels - 1) * stride] == first + levels - 1;
      });
      return right;
    };
    return {.run = run, .verify = verify, .before = [this] { write_rims(); }};
  }

  BlockField<double> u;

 private:
  static constexpr int levels = 79;
  static constexpr int width = 3;

  template <class Visit>
  void for_each_column(bool of_ghosts, const Visit& visit) {
    for (std::size_t b = 0; const Block& block : u.block_grid().blocks()) {
      const std::int64_t stride = u[b].stride(2);
      for (const LocalIndex& at : LocalBox{{-width, -width}, {side_ + width, side_ + width}}) {
        const std::int64_t depth = std::min({at[0], at[1], side_ - 1 - at[0], side_ - 1 - at[1]});
        const auto [tile, i, j] = PackedCube::source_of(block.tile, block.box.start[0] + at[0],
                                                        block.box.start[1] + at[1], 2 * side_);
        if (tile >= 0 && depth < width && (depth < 0) == of_ghosts)
          visit(&u[b](at[0], at[1], 0), stride,
                static_cast<double>((((round_ * 6 + tile) * 100 + i) * 100 + j) * 100));
      }
      ++b;
    }
  }

  void write_rims() {
    ++round_;
    for_each_column(false, [](double* column, std::int64_t stride, double first) {
      for (int level = 0; level < levels; ++level) column[level * stride] = first + level;
    });
  }

  std::int64_t side_;
  std::int64_t round_ = 0;
};

Table cubed_sphere(const Harness& harness) {
  Table table{
      .title = "cubed sphere " + harness.route_text(),
      .columns = {"Haloport", "a message for each pair of blocks", "the same with copies within a rank"},
      .comparisons = {{.mean_target = 2}, {.theirs = 2}}};
  for (const Order order : {Order::row_major, Order::column_major}) {
    SphereCase sphere(harness.world(), harness.quick() ? 4 : 48, order);
    Halo ours(sphere.u);
    PackedCube messages(sphere.u.view(), false);
    PackedCube copies(sphere.u.view(), true);
    harness.race(
        table, order == Order::row_major ? "levels fastest" : "levels slowest",
        {sphere.contender([&] { ours.exchange(sphere.u); }), sphere.contender([&] { messages.exchange(); }),
         sphere.contender([&] { copies.exchange(); })});
  }
  return table;
}

Table many_blocks(const Harness& harness) {
  Table table{.title = "making a grid of blocks, a field and a plan",
              .unit = "s",
              .columns = {"Haloport", "two seconds"},
              .comparisons = {{.worst_target = 1}}};
  const int side = harness.quick() ? 40 : 1040;
  for (const Domain& domain :
       {Domain::cubed_sphere({side, side}), Domain::tripolar({3 * side, 2 * side}, Pivot::t)}) {
    harness.world().barrier();
    const auto start = std::chrono::steady_clock::now();
    const BlockGrid grid(harness.world(), domain, {.block = {8, 8}});
    const Halo halo(BlockField<double>(grid, {.ghosts = 1}));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    table.rows.push_back({std::to_string(grid.comm().sum(grid.blocks().size())) +
                              (domain.tiles() > 1 ? " on a cube" : " with a fold"),
                          {harness.largest(time.count()), 2}});
  }
  return table;
}

}  // namespace

std::vector<Table> block_grid_suite(const Harness& harness) {
  return {one_block_a_rank(harness), cubed_sphere(harness), many_blocks(harness)};
}

}  // namespace haloport::bench
