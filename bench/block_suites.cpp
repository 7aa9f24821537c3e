// Sums, many axes and threads, on a periodic block of doubles with any number of axes.
#include "packed_runs.hpp"
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace haloport::bench {

namespace {

struct BlockShape {
  int axes;
  int side;
  int width;
  int components = 1;
};

// An element's value is made from its wrapped global index, its component and the round.
class PeriodicBlock {
 public:
  PeriodicBlock(const Comm& comm, const BlockShape& shape, int cut_axis) : shape_(shape) {
    GridSpec spec{.cells = Index::filled(shape.axes, shape.side),
                  .ranks = Index::filled(shape.axes, 1),
                  .periodic = true};
    spec.ranks[cut_axis] = comm.size();
    spec.cells[cut_axis] *= comm.size();
    u = Field<double>(Grid(comm, spec), {.ghosts = shape.width, .components = shape.components});
    cells_ = spec.cells;
    start_ = u.owned().start;
  }

  // Writes the cells near the faces, and `ghosts` layers beyond them, as the time step before would have.
  void write_shell(int ghosts) {
    ++round_;
    const LocalBox rows = rows_with(ghosts);
    for (const LocalIndex& row : rows) {
      const std::int64_t base = value_of_row(row);
      double* const first = &u(row);
      const auto write = [&](std::int64_t from, std::int64_t to) {
        for (std::int64_t k = from; k < to; ++k) {
          double* const cell = first + k * shape_.components;
          for (int c = 0; c < shape_.components; ++c) cell[c] = value(base, k, c);
        }
      };
      const bool whole =
          std::any_of(row.begin(), row.end() - 1, [&](std::int64_t i) { return near_a_face(i); });
      write(-ghosts, whole ? shape_.side - shape_.width : shape_.width);
      write(shape_.side - shape_.width, shape_.side + ghosts);
    }
  }

  // After a sum, a cell holds its value once more for each ghost of it. A rank owns at least twice the width.
  [[nodiscard]] bool is_right(bool summed) const {
    const int ghosts = summed ? 0 : shape_.width;
    const LocalBox rows = rows_with(ghosts);
    return std::all_of(rows.begin(), rows.end(), [&](const LocalIndex& row) {
      const std::int64_t base = value_of_row(row);
      const auto faces =
          std::count_if(row.begin(), row.end() - 1, [&](std::int64_t i) { return near_a_face(i); });
      for (std::int64_t k = -ghosts; k < shape_.side + ghosts; ++k) {
        const auto copies = static_cast<double>(1 << (faces + (near_a_face(k) ? 1 : 0)));
        for (int c = 0; c < shape_.components && copies > 1; ++c) {
          if ((&u(row))[k * shape_.components + c] != value(base, k, c) * (summed ? copies : 1)) return false;
        }
      }
      return true;
    });
  }

  Contender contender(const std::function<void()>& run, bool sums = false) {
    const auto before = [this, sums] { write_shell(sums ? shape_.width : 0); };
    const auto verify = [this, run, before, sums] {
      before();
      run();
      return is_right(sums);
    };
    return {.run = run, .verify = verify, .before = before};
  }

  Field<double> u;

 private:
  [[nodiscard]] bool near_a_face(std::int64_t i) const {
    return i < shape_.width || i >= shape_.side - shape_.width;
  }

  [[nodiscard]] LocalBox rows_with(int ghosts) const {
    LocalBox rows{LocalIndex::filled(shape_.axes, -ghosts),
                  LocalIndex::filled(shape_.axes, shape_.side + ghosts)};
    rows.start[shape_.axes - 1] = 0;
    rows.stop[shape_.axes - 1] = 1;
    return rows;
  }

  [[nodiscard]] std::int64_t global(int axis, std::int64_t i) const {
    i += start_[axis];
    return i < 0 ? i + cells_[axis] : i >= cells_[axis] ? i - cells_[axis] : i;
  }

  [[nodiscard]] std::int64_t value_of_row(const LocalIndex& row) const {
    std::int64_t number = round_;
    for (int axis = 0; axis + 1 < shape_.axes; ++axis)
      number = (number + global(axis, row[axis])) * cells_[axis + 1];
    return number;
  }

  [[nodiscard]] double value(std::int64_t row, std::int64_t k, int component) const {
    return static_cast<double>((row + global(shape_.axes - 1, k)) * shape_.components) + component;
  }

  BlockShape shape_;
  Index cells_;
  Index start_;
  std::int64_t round_ = 0;
};

std::string label_of(const BlockShape& shape) {
  return fmt::format("{}^{}{}, width {}", shape.side, shape.axes,
                     shape.components > 1 ? fmt::format(" x {}", shape.components) : "", shape.width);
}

void race_packed(const Harness& harness, Table& table, const BlockShape& shape, bool sums) {
  for (int axis = 0; axis < shape.axes; ++axis) {
    PeriodicBlock block(harness.world(), shape, axis);
    Field<double>& u = block.u;
    Halo ours(u);
    PackedRuns packed(u.grid(), shape.width, shape.components);
    harness.race(
        table, fmt::format("{}, axis {}", label_of(shape), axis),
        {block.contender([&] { sums ? ours.accumulate(u) : ours.exchange(u); }, sums),
         block.contender([&] { sums ? packed.accumulate(u.data()) : packed.exchange(u.data()); }, sums)});
  }
}

Table against_packed(const char* title, double target) {
  return {
      .title = title, .columns = {"Haloport", "hand-packed MPI"}, .comparisons = {{.mean_target = target}}};
}

#ifdef _OPENMP
// The other suites race baselines that have one thread.
[[maybe_unused]] const bool one_thread_at_first = (omp_set_num_threads(1), true);
#endif

}  // namespace

std::vector<Table> accumulate_suite(const Harness& harness) {
  Table table = against_packed("accumulate", 1.5);
  for (int side = 8; side <= (harness.quick() ? 8 : 128); side *= 2) {
    for (const int width : {1, 2, 4}) race_packed(harness, table, {3, side, width}, true);
  }
  return {table};
}

std::vector<Table> axes_suite(const Harness& harness) {
  Table four = against_packed("4D halo", 1.4);
  Table six = against_packed("6D halo", 1.4);
  for (const int side : harness.quick() ? std::vector{4} : std::vector{8, 12, 16, 24})
    race_packed(harness, four, {4, side, 1, 24}, false);
  for (const int side : harness.quick() ? std::vector{2} : std::vector{6, 8})
    race_packed(harness, six, {6, side, harness.quick() ? 1 : 3}, false);
  return {four, six};
}

std::vector<Table> thread_suite([[maybe_unused]] const Harness& harness) {
#ifdef _OPENMP
  Table table{
      .title = "threads", .columns = {"two threads", "one thread"}, .comparisons = {{.mean_target = 1.4}}};
  for (const BlockShape& shape :
       {BlockShape{3, 128, 2, 4}, {3, 192, 4}, {3, 256, 2}, {3, 384, 1}, {4, 20, 1, 24}}) {
    PeriodicBlock block(harness.world(), shape, 0);
    Halo halo(block.u);
    const auto on_threads = [&](int threads) {
      return block.contender([&, threads] {
        omp_set_num_threads(threads);
        halo.exchange(block.u);
      });
    };
    harness.race(table, label_of(shape), {on_threads(2), on_threads(1)});
    if (harness.quick()) break;
  }
  return {table};
#else
  throw Error("bench: this haloport was built without OpenMP; build it with a compiler that has it");
#endif
}

}  // namespace haloport::bench
