// Whole time steps of the heat example, against its twin in plain MPI.
#include "cube.hpp"
#include "mpi_halos.hpp"
#include "suites.hpp"

namespace haloport::bench {

namespace {

void diffuse_box(const Field<double>& u, Field<double>& next, const LocalBox& box) {
  for (std::int64_t i = box.start[0]; i < box.stop[0]; ++i) {
    for (std::int64_t j = box.start[1]; j < box.stop[1]; ++j) {
      for (std::int64_t k = box.start[2]; k < box.stop[2]; ++k) {
        const double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                              u(i, j, k - 1) + u(i, j, k + 1);
        next(i, j, k) = u(i, j, k) + 0.125 * (around - 6 * u(i, j, k));
      }
    }
  }
}

// Called through a pointer, so that all contenders run the same instructions.
void (*volatile diffuse)(const Field<double>&, Field<double>&, const LocalBox&) = diffuse_box;

void race_steps(const Harness& harness, Table& table, const CubeCase& which) {
  const Grid grid = which.grid(harness.world());
  const LocalBox all = grid.local();
  Field<double> u(grid, {.ghosts = 1});
  Field<double> next = u;
  Halo halo({.stencil = Stencil::star}, u);
  PackedHalo<double> packed(grid, 1, 1, Stencil::star);

  const auto overlapped = [&] {
    PendingExchange pending = halo.start(u);
    diffuse(u, next, pending.interior());
    pending.finish();
    for (const LocalBox& rim : pending.rims()) diffuse(u, next, rim);
    std::swap(u, next);
  };
  const auto blocking = [&] {
    halo.exchange(u);
    diffuse(u, next, all);
    std::swap(u, next);
  };
  const auto plain = [&] {
    packed.exchange(std::array{u.data()});
    diffuse(u, next, all);
    std::swap(u, next);
  };
  const auto checksum = [&](const std::function<void()>& step) {
    u.fill([](const Index& cell) { return 1 + (cell[0] * 7 + cell[1] * 13 + cell[2] * 29) % 17; });
    step();
    step();
    return exact_dot(u, u);
  };
  const double expected = checksum(plain);
  const auto contender = [&](const std::function<void()>& step) {
    return Contender{.run = step, .verify = [&, step] { return checksum(step) == expected; }};
  };
  harness.race(table, std::to_string(which.side) + "^3",
               {contender(blocking), contender(overlapped), contender(plain)});
}

}  // namespace

std::vector<Table> step_suite(const Harness& harness) {
  Table table{.title = "heat step",
              .columns = {"Haloport", "with overlap", "plain MPI"},
              .comparisons = {{.ours = 0, .theirs = 2}, {.ours = 1, .theirs = 2}}};
  for (const CubeCase& which : cube_cases(harness, {1})) {
    if (which.axis == 0) race_steps(harness, table, which);
  }
  return {table};
}

}  // namespace haloport::bench
