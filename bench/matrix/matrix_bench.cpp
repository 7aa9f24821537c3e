// Products against ScaLAPACK, and shifts against MPI. It is a program of its own, since it links ScaLAPACK.
#include "report.hpp"
#include "scalapack.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

extern "C" void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
                       const double*, const int*, const double*, const int*, const double*, double*,
                       const int*, std::size_t, std::size_t);

namespace haloport::bench {
namespace {

using Entry = std::function<double(std::int64_t, std::int64_t)>;

// Calls `visit(local row, local column, global row, global column)`.
template <class Visit>
void each_element(const MatrixBase& matrix, Visit visit) {
  const LocalBox local = matrix.local();
  if (local.empty()) return;
  std::vector<std::int64_t> rows;
  for (std::int64_t i = 0; i < local.stop[0]; ++i) rows.push_back(matrix.to_global(LocalIndex{i, 0})[0]);
  for (std::int64_t j = 0; j < local.stop[1]; ++j) {
    const std::int64_t col = matrix.to_global(LocalIndex{0, j})[1];
    for (std::int64_t i = 0; i < local.stop[0]; ++i) visit(i, j, rows[static_cast<std::size_t>(i)], col);
  }
}

void fill(Matrix<double>& matrix, const Entry& entry) {
  each_element(matrix, [&](auto i, auto j, auto row, auto col) { matrix(i, j) = entry(row, col); });
}

bool holds(const Matrix<double>& matrix, const Entry& entry) {
  bool all = true;
  each_element(matrix, [&](auto i, auto j, auto row, auto col) { all &= matrix(i, j) == entry(row, col); });
  return all;
}

std::string label_of(const std::string& shape, int block, const ProcessGrid& processes) {
  return fmt::format("{} /{} {}x{}", shape, block, processes.ranks()[0], processes.ranks()[1]);
}

// An equal share of the columns of C, from operands that are all at hand.
class LocalShare {
 public:
  LocalShare(int m, int n, int k)
      : m_(m), n_(n), k_(k), a_(area(m, k), 1.0), b_(area(k, n), 2.0), c_(area(m, n)) {}

  void run() {
    const double one = 1;
    const double zero = 0;
    dgemm_("N", "N", &m_, &n_, &k_, &one, a_.data(), &m_, b_.data(), &k_, &zero, c_.data(), &m_, 1, 1);
  }

 private:
  static std::size_t area(int rows, int cols) { return static_cast<std::size_t>(std::int64_t{rows} * cols); }

  int m_;
  int n_;
  int k_;
  std::vector<double> a_;
  std::vector<double> b_;
  std::vector<double> c_;
};

void race_product(const Harness& harness, Table& table, const Blacs& blacs, std::array<int, 3> sizes,
                  int block) {
  const int m = sizes[0];
  const int n = sizes[1];
  const int k = sizes[2];
  Matrix<double> a(blacs.processes, {m, k, block, block});
  Matrix<double> b(blacs.processes, {k, n, block, block});
  Matrix<double> c(blacs.processes, {m, n, block, block});
  // With A(i, l) = i + l and B(l, j) = j - l, an element of C has a closed form, and is exact.
  fill(a, [](auto i, auto l) { return static_cast<double>(i + l); });
  fill(b, [](auto l, auto j) { return static_cast<double>(j - l); });
  const auto product = [terms = std::int64_t{k}](std::int64_t i, std::int64_t j) {
    const std::int64_t sum = terms * (terms - 1) / 2;
    const std::int64_t squares = sum * (2 * terms - 1) / 3;
    return static_cast<double>(terms * i * j + (j - i) * sum - squares);
  };
  const auto contender = [&](const std::function<void()>& run) {
    const auto verify = [&, run] {
      std::ranges::fill(c.storage(), 0.5);
      run();
      return holds(c, product);
    };
    return Contender{.run = run, .verify = verify};
  };
  LocalShare share(m, n / harness.world().size(), k);
  harness.race(table, label_of(fmt::format("{}x{}x{}", m, n, k), block, blacs.processes),
               {contender([&] { gemm(1, a, b, 0, c); }), contender([&] { blacs.gemm("NN", 1, a, b, 0, c); }),
                Contender{.run = [&] { share.run(); }}});
}

std::vector<Table> product_tables(const Harness& harness) {
  Table all{.title = "gemm",
            .columns = {"Haloport", "PDGEMM", "local share"},
            .comparisons = {{.theirs = 1, .mean_target = 1.3, .worst_target = 0.95}, {.theirs = 2}}};
  Table large{.title = "gemm, square from 2048",
              .columns = all.columns,
              .comparisons = {{.theirs = 2, .mean_target = 0.85}}};
  std::vector<std::array<int, 3>> shapes{{384, 384, 384}};
  if (!harness.quick()) {
    for (const int side : {1024, 2048, 4096}) shapes.push_back({side, side, side});
    shapes.insert(shapes.end(), {{300, 300, 20000}, {3000, 3000, 200}});
  }
  const int ranks = harness.world().size();
  for (const int rows : {1, ranks}) {
    const Blacs blacs(harness.world(), rows, ranks / rows);
    for (const std::array<int, 3>& shape : shapes) {
      for (const int block : {64, 256}) {
        race_product(harness, all, blacs, shape, block);
        if (std::ranges::min(shape) >= 2048) large.rows.push_back(all.rows.back());
      }
    }
  }
  if (large.rows.empty()) return {all};
  return {all, large};
}

// The ranks stand in a line along the shift. MPI's result lacks the rotation on the last of them.
void race_shift(const Harness& harness, Table& table, int side, int block, int axis) {
  const Comm& world = harness.world();
  const ProcessGrid processes(world, {.ranks = axis == 0 ? Index{0, 1} : Index{1, 0}});
  const std::int64_t extent = std::int64_t{side} / 2 * world.size();
  Matrix<double> matrix(processes, {extent, extent, block, block});
  Shift plan = axis == 0 ? Shift::rows(matrix, block) : Shift::columns(matrix, block);
  const auto number = [&](std::int64_t i, std::int64_t j) {
    return static_cast<double>(i % extent * extent + j % extent);
  };
  const auto contender = [&](const std::function<void()>& run) {
    const auto verify = [&, run] {
      fill(matrix, number);
      run();
      return holds(matrix,
                   [&](auto i, auto j) { return axis == 0 ? number(i + block, j) : number(i, j + block); });
    };
    return Contender{.run = run, .verify = verify};
  };
  const auto replace = [&] {
    MPI_Sendrecv_replace(matrix.data(), static_cast<int>(matrix.size()), MPI_DOUBLE,
                         (world.rank() + world.size() - 1) % world.size(), 0,
                         (world.rank() + 1) % world.size(), 0, world.mpi(), MPI_STATUS_IGNORE);
  };
  harness.race(table, label_of(fmt::format("{0}x{0}", extent), block, processes),
               {contender([&] { plan.run(matrix); }),
                contender([&] { axis == 0 ? shift_rows(matrix, block) : shift_columns(matrix, block); }),
                Contender{.run = replace}});
}

Table shift_table(const Harness& harness) {
  Table table{.title = "shift by a block",
              .columns = {"a plan", "one call", "MPI_Sendrecv_replace"},
              .comparisons = {{.ours = 0, .theirs = 2, .mean_target = 1.8},
                              {.ours = 1, .theirs = 2, .mean_target = 1.8}}};
  for (const int axis : {1, 0}) {
    for (int side = 512; side <= (harness.quick() ? 512 : 4096); side *= 2) {
      for (const int block : {64, 256}) race_shift(harness, table, side, block, axis);
    }
  }
  return table;
}

int run_matrix_bench(const Comm& world, const std::vector<std::string_view>& words) {
  const auto given = [&](std::string_view word) { return std::ranges::count(words, word); };
  if (world.size() < 2 ||
      given("--quick") + given("--json") + given("gemm") + given("shift") < std::ssize(words)) {
    if (world.rank() == 0)
      std::cerr << "Usage: mpirun -n 2 --bind-to core matrix_bench [--quick] [--json] [gemm] [shift]\n";
    return 2;
  }
  const Harness harness(world, given("--quick") > 0);
  std::vector<Table> tables;
  if (given("gemm") >= given("shift")) tables = product_tables(harness);
  if (given("shift") >= given("gemm")) tables.push_back(shift_table(harness));
  if (world.rank() > 0) return 0;
  if (given("--json") > 0) {
    std::cout << as_json(tables, world.size(), mpi_version());
  } else {
    for (const Table& table : tables) std::cout << as_text(table);
  }
  return 0;
}

}  // namespace
}  // namespace haloport::bench

int main(int argc, char** argv) {
  const haloport::Session session(argc, argv);
  return haloport::bench::run_matrix_bench(session.world(), {argv + 1, argv + argc});
}
