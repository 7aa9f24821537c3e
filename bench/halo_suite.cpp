#include "mpi_halos.hpp"
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace haloport::bench {

namespace {

// A periodic cube of doubles on each rank. A cell's value is made from its global index and the round.
class Cube {
 public:
  Cube(const Grid& grid, int width)
      : u_(grid, {.ghosts = width}),
        cells_(grid.cells()),
        start_(grid.owned().start),
        side_(grid.owned().extent(0)),
        width_(width) {}

  Field<double>& field() { return u_; }

  // Writes the cells that an exchange reads, as the time step before it would have.
  void write_shell() {
    ++round_;
    const auto near_face = [&](std::int64_t i) { return i < width_ || i >= side_ - width_; };
    for (std::int64_t i = 0; i < side_; ++i) {
      for (std::int64_t j = 0; j < side_; ++j) {
        const double first = value(start_[0] + i, start_[1] + j, start_[2]);
        double* const row = &u_(i, j, 0);
        const std::int64_t low = near_face(i) || near_face(j) ? side_ - width_ : width_;
        for (std::int64_t k = 0; k < low; ++k) row[k] = first + static_cast<double>(k);
        for (std::int64_t k = side_ - width_; k < side_; ++k) row[k] = first + static_cast<double>(k);
      }
    }
  }

  [[nodiscard]] bool ghosts_are_right() const {
    const LocalBox owned = u_.local();
    const LocalBox stored = u_.with_ghosts();
    return std::all_of(stored.begin(), stored.end(), [&](const LocalIndex& cell) {
      const auto global = [&](int axis) { return (start_[axis] + cell[axis] + cells_[axis]) % cells_[axis]; };
      return owned.contains(cell) || u_(cell) == value(global(0), global(1), global(2));
    });
  }

 private:
  [[nodiscard]] double value(std::int64_t i, std::int64_t j, std::int64_t k) const {
    return static_cast<double>(((round_ * cells_[0] + i) * cells_[1] + j) * cells_[2] + k);
  }

  Field<double> u_;
  Index cells_;
  Index start_;
  std::int64_t side_;
  std::int64_t width_;
  std::int64_t round_ = 0;
};

bool race_cube(const Harness& harness, Table& table, int side, int width, int axis) {
  GridSpec spec{.cells = {side, side, side}, .ranks = {1, 1, 1}, .periodic = true, .reorder = false};
  spec.ranks[axis] = harness.world().size();
  spec.cells[axis] *= spec.ranks[axis];
  const Grid grid(harness.world(), spec);
  Cube cube(grid, width);
  Field<double>& u = cube.field();
  Halo ours(u);
  PackedHalo packed(grid, width);
  DatatypeHalo datatypes(grid, width);

  const auto contender = [&](const std::function<void()>& run) {
    const auto verify = [&cube, run] {
      cube.write_shell();
      run();
      return cube.ghosts_are_right();
    };
    return Contender{.run = run, .verify = verify, .before = [&] { cube.write_shell(); }};
  };
  harness.race(table, fmt::format("{}^3, width {}, axis {}", side, width, axis),
               {contender([&] { ours.exchange(u); }), contender([&] { packed.exchange(u.data()); }),
                contender([&] { datatypes.exchange(u.data()); })});
  return std::ranges::any_of(ours.peers(), [](const HaloPeer& peer) { return peer.route == Route::mpi; });
}

}  // namespace

std::vector<Table> halo_suite(const Harness& harness) {
  Table table{.title = "halo", .columns = {"Haloport", "hand-packed MPI", "MPI datatypes"}};
  bool through_mpi = false;
  for (int side = 8; side <= (harness.quick() ? 16 : 128); side *= 2) {
    for (const int width : {1, 2, 4}) {
      for (const int axis : {0, 1, 2}) through_mpi = race_cube(harness, table, side, width, axis);
    }
  }
  if (harness.largest(through_mpi ? 1 : 0) > 0) {
    table.title = "halo through MPI";
    table.comparisons = {{.theirs = 1, .mean_target = 1}, {.theirs = 2}};
  } else {
    table.title = "halo on a node";
    table.comparisons = {{.theirs = 1, .mean_target = 2, .worst_target = 1},
                         {.theirs = 2, .mean_target = 3.5}};
  }
  return {table};
}

}  // namespace haloport::bench
