// The halo benchmarks' data: a periodic cube on each rank, whose cells tell their global index and the round.
#pragma once

#include "harness.hpp"

#include <haloport/haloport.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace haloport::bench {

/// The ranks lie in a row along `axis`.
struct CubeCase {
  int side = 0;
  int width = 0;
  int axis = 0;

  [[nodiscard]] Grid grid(const Comm& comm) const {
    GridSpec spec{.cells = {side, side, side}, .ranks = {1, 1, 1}, .periodic = true};
    spec.ranks[axis] = comm.size();
    spec.cells[axis] *= spec.ranks[axis];
    return {comm, spec};
  }

  [[nodiscard]] std::string label() const {
    return std::to_string(side) + "^3, width " + std::to_string(width) + ", axis " + std::to_string(axis);
  }
};

inline std::vector<CubeCase> cube_cases(const Harness& harness,
                                        std::initializer_list<int> widths = {1, 2, 4}) {
  std::vector<CubeCase> cases;
  for (int side = 8; side <= (harness.quick() ? 8 : 128); side *= 2) {
    for (const int width : widths) {
      for (const int axis : {0, 1, 2}) cases.push_back({side, width, axis});
    }
  }
  return cases;
}

template <class T>
class Cubes {
 public:
  Cubes(const Grid& grid, int width, std::size_t count = 1, Stencil stencil = Stencil::box)
      : fields(count, Field<T>(grid, {.ghosts = width})),
        cells_(grid.cells()),
        start_(grid.owned().start),
        side_(grid.owned().extent(0)),
        width_(width),
        stencil_(stencil) {
    for (Field<T>& u : fields) arrays.push_back(u.data());
  }

  /// `run` must fill the ghosts, from cells that have just been written.
  Contender contender(const std::function<void()>& run) {
    const auto verify = [this, run] {
      write_shells();
      run();
      return ghosts_are_right();
    };
    return {.run = run, .verify = verify, .before = [this] { write_shells(); }};
  }

  std::vector<Field<T>> fields;
  std::vector<T*> arrays;

 private:
  // Writes the cells that an exchange reads, as the time step before it would have.
  void write_shells() {
    ++round_;
    const auto near_face = [&](std::int64_t i) { return i < width_ || i >= side_ - width_; };
    for (std::size_t field = 0; field < fields.size(); ++field) {
      for (std::int64_t i = 0; i < side_; ++i) {
        for (std::int64_t j = 0; j < side_; ++j) {
          const T first = value(field, start_[0] + i, start_[1] + j, start_[2]);
          T* const row = &fields[field](i, j, 0);
          const std::int64_t low = near_face(i) || near_face(j) ? side_ - width_ : width_;
          for (std::int64_t k = 0; k < low; ++k) row[k] = first + static_cast<T>(k);
          for (std::int64_t k = side_ - width_; k < side_; ++k) row[k] = first + static_cast<T>(k);
        }
      }
    }
  }

  [[nodiscard]] bool ghosts_are_right() const {
    const LocalBox stored = fields[0].with_ghosts();
    return std::all_of(stored.begin(), stored.end(), [&](const LocalIndex& cell) {
      const auto global = [&](int axis) { return (start_[axis] + cell[axis] + cells_[axis]) % cells_[axis]; };
      const auto outside = std::ranges::count_if(cell, [&](std::int64_t i) { return i < 0 || i >= side_; });
      if (outside == 0 || (outside > 1 && stencil_ == Stencil::star)) return true;
      for (std::size_t field = 0; field < fields.size(); ++field) {
        if (fields[field](cell) != value(field, global(0), global(1), global(2))) return false;
      }
      return true;
    });
  }

  // Small enough for a float to hold exactly.
  [[nodiscard]] T value(std::size_t field, std::int64_t i, std::int64_t j, std::int64_t k) const {
    const std::int64_t row = (round_ * 1009 + static_cast<std::int64_t>(field) * 101 + i) * cells_[1] + j;
    return static_cast<T>(row * cells_[2] % (1 << 23) + k);
  }

  Index cells_;
  Index start_;
  std::int64_t side_;
  std::int64_t width_;
  Stencil stencil_;
  std::int64_t round_ = 0;
};

}  // namespace haloport::bench
