#include "support/expect_error.hpp"
#include "support/ranks.hpp"
#include "support/sum_reference.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace haloport::test {
namespace {

const Index summed_cells{5, 7, 30};
constexpr std::int64_t summed_count = 5 * 7 * 30 * 2;

// The ghosts hold a value that would spoil every result.
template <class T>
Field<T> field_of(const Grid& grid, FieldSpec spec, const std::vector<T>& values, T spoiler) {
  spec.components = 2;
  Field<T> u(grid, spec);
  std::ranges::fill(u.storage(), spoiler);
  for (const Index& cell : grid.owned()) {
    for (const int c : {0, 1})
      u(grid.to_local(cell), c) =
          values[static_cast<std::size_t>(((cell[0] * 7 + cell[1]) * 30 + cell[2]) * 2 + c)];
  }
  return u;
}

TEST(FieldSums, SumsOverSomeAxesEqualMpfr) {
  on_any_ranks([](const Comm& comm) {
    Random random(12);
    const std::vector<double> x = hard_terms<double>(random, summed_count);
    // On 6 ranks or more, some own nothing along axis 0.
    for (const Index& ranks : {Index{0, 1, 1}, Index{0, 0, 0}}) {
      const Grid grid(comm, {.cells = summed_cells, .ranks = ranks, .reorder = true});
      const Field<double> u = field_of(grid, {.ghosts = 1, .order = Order::column_major}, x, std::nan(""));
      for (const Index& axes : {Index{0}, Index{2, 0}, Index{1, 2}, Index{0, 1, 2}, Index{}}) {
        std::map<std::vector<std::int64_t>, std::vector<double>> terms;
        for (auto next = x.begin(); Index cell : Box{{0, 0, 0}, summed_cells}) {
          for (const std::int64_t axis : axes) cell[axis] = 0;
          for (int c = 0; c < 2; ++c) terms[{cell.begin(), cell.end()}].push_back(*next++);
        }
        const std::vector<double> sums = exact_sum(u, axes);
        ASSERT_EQ(sums.size(), terms.size());
        for (auto sum = sums.begin(); const auto& entry : terms)
          EXPECT_TRUE(same_bits(*sum++, reference_sum(entry.second)));
      }
      EXPECT_REFUSED(exact_sum(u, {3}), "exact_sum: there is no axis 3");
      EXPECT_EQ(gather(u, comm.size() - 1).size(), grid.comm().rank() == comm.size() - 1 ? x.size() : 0);
    }
  });
}

TEST(FieldSums, SumsOverSomeAxesTakeEachStaggeredPointOnce) {
  on_any_ranks([](const Comm& comm) {
    const Grid grid(comm, {.cells = {3, 4}});
    Field<float> u(grid, {.staggered = true});
    u.fill([](const Index& point) { return 10 * point[0] + point[1]; });
    EXPECT_EQ(exact_sum(u, {0}), (std::vector<float>{60, 64, 68, 72, 76}));
    EXPECT_EQ(exact_sum(u, {1}), (std::vector<float>{10, 60, 110, 160}));
  });
}

TEST(FieldSums, ExactOnesEqualMpfrInEveryDecompositionAndLayout) {
  on_any_ranks([](const Comm& comm) {
    Random random(11);
    for (const Index& ranks : {Index{0, 1, 1}, Index{0, 0, 0}}) {
      const Grid grid(comm, {.cells = summed_cells, .ranks = ranks, .reorder = true});
      const std::vector<double> x = hard_terms<double>(random, summed_count);
      const std::vector<double> y = hard_terms<double>(random, summed_count);
      const Field<double> a = field_of(grid, {.ghosts = {1, 0, 2}}, x, std::nan(""));
      const Field<double> b =
          field_of(grid, {.order = Order::column_major, .component_order = ComponentOrder::outermost}, y,
                   std::nan(""));
      EXPECT_TRUE(same_bits(exact_sum(a), reference_sum(x)));
      EXPECT_TRUE(same_bits(exact_sum(b.view()), reference_sum(y)));
      EXPECT_TRUE(same_bits(exact_dot(a, b), reference_dot(x, y)));
      EXPECT_EQ(std::pair(min(a), max(b)), std::pair(std::ranges::min(x), std::ranges::max(y)));
    }
  });
}

TEST(FieldSums, PlainOnesCountEachOwnedElementOnce) {
  on_ranks({1, 3, 8}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = summed_cells, .ranks = {0, 1, 1}});
    constexpr std::int64_t n = summed_count;
    std::vector<short> counts(n);
    std::iota(counts.begin(), counts.end(), short{1});
    const Field<short> u = field_of<short>(grid, {.ghosts = 1}, counts, -9);
    EXPECT_EQ((Index{sum(u), dot(u, u), min(u), max(u)}),
              (Index{n * (n + 1) / 2, n * (n + 1) * (2 * n + 1) / 6, 1, n}));

    using Complex = std::complex<float>;
    const Field<Complex> a = field_of<Complex>(grid, {.ghosts = 1}, {counts.begin(), counts.end()}, 5);
    const Field<Complex> i = field_of(grid, {}, std::vector(n, Complex(0, 1)), {});
    EXPECT_EQ(dot(i, a), std::complex<double>(0, -0.5 * n * (n + 1)));
    EXPECT_EQ(exact_dot(a, i), Complex(0, 0.5F * n * (n + 1)));
    EXPECT_REFUSED(dot(u, Field<short>(grid)), "2 components", "1 component");
  });
}

}  // namespace
}  // namespace haloport::test
