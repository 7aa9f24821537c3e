// What element access through a field costs, against a raw pointer.
#include "suites.hpp"

#include <haloport/field.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace haloport::bench {

namespace {

// Each way is a function of its own, as a solver's kernel would be.
template <class In, class Out>
[[gnu::noinline]] void sweep(In u, Out next, std::int64_t n) {
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t k = 0; k < n; ++k) {
        next(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) +
                        u(i, j, k + 1) - 6 * u(i, j, k);
      }
    }
  }
}

void sweep_field(const Field<double>& u, Field<double>& next, std::int64_t n) {
  sweep<const Field<double>&, Field<double>&>(u, next, n);
}

void sweep_fixed(const Field<double>& u, Field<double>& next, std::int64_t n) {
  sweep(u.fixed<3>(), next.fixed<3>(), n);
}

[[gnu::noinline]] void sweep_raw(const Field<double>& field, Field<double>& next_field, std::int64_t n) {
  const double* const u = field.origin();
  double* const next = next_field.origin();
  const std::int64_t row = n + 2;
  const std::int64_t plane = row * row;
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < n; ++j) {
      for (std::int64_t k = 0; k < n; ++k) {
        const std::int64_t at = i * plane + j * row + k;
        next[at] =
            u[at - plane] + u[at + plane] + u[at - row] + u[at + row] + u[at - 1] + u[at + 1] - 6 * u[at];
      }
    }
  }
}

}  // namespace

std::vector<Table> sweep_suite(const Harness& harness) {
  Table table{.title = "7-point sweep",
              .columns = {"u(i, j, k)", "fixed view", "raw pointer"},
              .comparisons = {{.ours = 0, .theirs = 2, .mean_target = 0.95},
                              {.ours = 1, .theirs = 2, .mean_target = 0.95}}};
  for (std::int64_t n = 8; n <= (harness.quick() ? 16 : 128); n *= 2) {
    const Grid grid(harness.world(), {.cells = {n * harness.world().size(), n, n}, .ranks = {0, 1, 1}});
    Field<double> u(grid, {.ghosts = 1});
    Field<double> next = u;
    // The second differences of this are 6 i, 4 and 6.
    for (const LocalIndex& c : u.with_ghosts())
      u(c) = static_cast<double>(c[0] * c[0] * c[0] + 2 * c[1] * c[1] + 3 * c[2] * c[2]);

    std::vector<Contender> contenders;
    for (auto* const way : {sweep_field, sweep_fixed, sweep_raw}) {
      const auto verify = [&, way] {
        std::ranges::fill(next.storage(), 0);
        way(u, next, n);
        const LocalBox owned = u.local();
        return std::all_of(owned.begin(), owned.end(), [&](const LocalIndex& c) {
          return next(c) == static_cast<double>(6 * c[0] + 10);
        });
      };
      contenders.push_back({[&, way] { way(u, next, n); }, verify});
    }
    harness.race(table, fmt::format("{}^3", n), contenders);
  }
  return {table};
}

}  // namespace haloport::bench
