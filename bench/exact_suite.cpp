#include "suites.hpp"

#include <cmath>
#include <numeric>
#include <random>

namespace haloport::bench {

namespace {

// Terms with full mantissas, in pairs that cancel but for the last.
Table short_sums(const Harness& harness) {
  const Comm& world = harness.world();
  Table table{.title = "sum of 100 doubles",
              .columns = {"exact_sum", "loop and MPI_Allreduce"},
              .comparisons = {{.worst_target = 0.7}}};
  std::vector<double> terms;
  for (int i = 1; i < 50; ++i)
    terms.insert(terms.end(), {std::sin(i + world.rank()), -std::sin(i + world.rank())});
  terms.insert(terms.end(), {1, 2});
  const double total = 3.0 * world.size();
  const auto exact = [&] { return world.exact_sum(terms) == total; };
  const auto plain = [&, comm = world.mpi()] {
    double sum = std::accumulate(terms.begin(), terms.end(), 0.0);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
    return sum == total;
  };
  harness.race(table, "sines", {{exact, exact}, {plain, plain}});
  return table;
}

// As in a solver, all bits of the factors count. Each product is cancelled by the next but for the last.
void race_full_dot(const Harness& harness, Table& table) {
  const Comm& world = harness.world();
  std::mt19937_64 bits(2);
  std::normal_distribution<double> normal;
  std::vector<double> a{2};
  std::vector<double> b{3};
  while (a.size() < 1000000) {
    const double factor = normal(bits);
    a.insert(a.end(), {factor, -factor});
    b.insert(b.end(), 2, normal(bits));
  }
  const double total = 6.0 * world.size();
  const auto exact = [&] { return world.exact_dot(a, b) == total; };
  const auto plain = [&] {
    return std::abs(world.sum(std::inner_product(a.begin(), a.end(), b.begin(), 0.0)) - total) < 1e-6;
  };
  harness.race(table, "normal deviates", {{exact, exact}, {plain, plain}});
}

}  // namespace

std::vector<Table> exact_suite(const Harness& harness) {
  const Comm& world = harness.world();
  Table sums{.title = "sum of 10^6 doubles",
             .columns = {"exact_sum", "ordered loop"},
             .comparisons = {{.worst_target = 0.5}}};
  Table dots{.title = "dot of 10^6 doubles",
             .columns = {"exact_dot", "ordered loop"},
             .comparisons = {{.worst_target = 0.5}}};
  std::mt19937_64 bits(1);
  for (const int spread : {0, 8, 40}) {
    // Whole numbers of 12 bits times a power of two, whose true sums 128-bit integers hold.
    __extension__ __int128 sum = 0;
    __extension__ __int128 squares = 0;
    std::vector<double> terms(1000000);
    for (double& term : terms) {
      const auto whole = static_cast<std::int64_t>(2048 + bits() % 2048)
                         << bits() % static_cast<unsigned>(spread + 1);
      const decltype(sum) value = spread > 0 && bits() % 2 == 0 ? -whole : whole;
      term = static_cast<double>(value);
      sum += value;
      squares += value * value;
    }
    const auto true_sum = static_cast<double>(sum * world.size());
    const auto true_dot = static_cast<double>(squares * world.size());
    const double scale = std::sqrt(true_dot);

    const auto exact = [&] { return world.exact_sum(terms) == true_sum; };
    const auto plain = [&] {
      return std::abs(world.sum(std::accumulate(terms.begin(), terms.end(), 0.0)) - true_sum) < 1e-6 * scale;
    };
    const auto exact_dot = [&] { return world.exact_dot(terms, terms) == true_dot; };
    const auto plain_dot = [&] {
      return std::abs(world.sum(std::inner_product(terms.begin(), terms.end(), terms.begin(), 0.0)) /
                          true_dot -
                      1) < 1e-6;
    };
    const std::string label =
        spread == 0 ? "one exponent and sign" : std::to_string(spread + 1) + " exponents, both signs";
    harness.race(sums, label, {{exact, exact}, {plain, plain}});
    harness.race(dots, label, {{exact_dot, exact_dot}, {plain_dot, plain_dot}});
  }
  race_full_dot(harness, dots);
  return {sums, dots, short_sums(harness)};
}

}  // namespace haloport::bench
