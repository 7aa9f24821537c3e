#include "matrix/dealt.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <sys/mman.h>

#include <cmath>
#include <numeric>

namespace haloport::test {
namespace {

Entries constant(Complex value) {
  return [value](std::int64_t, std::int64_t) { return value; };
}

// The rows of op(X), or its columns, as plain integers.
struct Lines {
  Lines(const Entries& entries, Op op, bool columns, std::int64_t count, std::int64_t length) {
    for (std::int64_t i = 0; i < count; ++i) {
      for (std::int64_t l = 0; l < length; ++l) {
        const Complex value = (op == Op::none) != columns ? entries(i, l) : entries(l, i);
        real.push_back(static_cast<int>(value.real()));
        imag.push_back(static_cast<int>(op == Op::conjugate_transpose ? -value.imag() : value.imag()));
      }
    }
  }

  std::vector<int> real;
  std::vector<int> imag;
};

struct ProductCase {
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  ElementType element;
  GemmSpec ops{};
  std::int64_t block = 0;  // of all three, or 0 for a random layout of each
};

void multiply_and_compare(const ProcessGrid& processes, Random& random, const ProductCase& given) {
  const ElementType& element = given.element;
  SCOPED_TRACE(testing::Message() << given.m << "x" << given.n << "x" << given.k << " of "
                                  << to_string(element));
  const auto spec = [&](Op op, std::int64_t rows, std::int64_t cols) {
    if (op != Op::none) std::swap(rows, cols);
    return given.block > 0 ? MatrixSpec{rows, cols, given.block, given.block}
                           : random_spec(random, processes, rows, cols);
  };
  const Complex twist(1, element.kind == ElementType::Kind::real ? 0 : -1);
  const Complex alpha = random.pick({1., -2., given.m + given.n + given.k < 50 ? 0. : 3.}) * twist;
  const Complex beta = random.pick({Complex(0), Complex(1), -2. * twist});
  const Entries of_a = small_integers(1, element);
  const Entries of_b = small_integers(2, element);
  const Entries of_c = small_integers(3, element);
  const Dealt a(processes, spec(given.ops.a, given.m, given.k), element, of_a);
  const Dealt b(processes, spec(given.ops.b, given.k, given.n), element, of_b);
  Dealt c(processes, spec(Op::none, given.m, given.n), element, beta == 0. ? constant(std::nan("")) : of_c);
  gemm(alpha, a.matrix, b.matrix, beta, c.matrix, given.ops);

  const std::int64_t k = given.k;
  const Lines rows(of_a, given.ops.a, false, given.m, k);
  const Lines cols(of_b, given.ops.b, true, given.n, k);
  EXPECT_TRUE(c.holds([&](std::int64_t i, std::int64_t j) {
    const auto dot = [&](const std::vector<int>& x, const std::vector<int>& y) {
      return static_cast<double>(
          std::inner_product(x.data() + i * k, x.data() + (i + 1) * k, y.data() + j * k, 0));
    };
    Complex sum = dot(rows.real, cols.real);
    if (twist.imag() != 0)
      sum += Complex(-dot(rows.imag, cols.imag), dot(rows.real, cols.imag) + dot(rows.imag, cols.real));
    return alpha * sum + beta * of_c(i, j);
  }));
  EXPECT_TRUE(a.holds(of_a));
  EXPECT_TRUE(b.holds(of_b));
}

GemmSpec random_ops(Random& random) {
  const auto op = [&] { return random.pick({Op::none, Op::none, Op::transpose, Op::conjugate_transpose}); };
  return {op(), op()};
}

TEST(Gemm, MatchesTheDefinitionOnRandomShapes) {
  on_any_ranks([](const Comm& comm) {
    on_each_shape(comm, [](const ProcessGrid& processes, Random& random) {
      for (int round = 0; round < 16; ++round) {
        const auto size = [&] { return random.between(0, random.pick({6, 40})); };
        multiply_and_compare(processes, random,
                             {size(), size(), size(), random_scalar(random), random_ops(random),
                              round % 2 * random.between(1, 5)});
      }
    });
  });
}

// The operand that lacks the shortest index stays, and that index takes two panels.
TEST(Gemm, TakesSeveralPanelsWhicheverOperandStays) {
  on_ranks({4}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {2, 2}});
    for (std::size_t shortest = 0; shortest < 3; ++shortest) {
      Random random(shortest);
      std::array<std::int64_t, 3> sizes{650, 660, 670};
      sizes[shortest] = 390;
      multiply_and_compare(processes, random,
                           {sizes[0], sizes[1], sizes[2], element_type<float>, random_ops(random), 16});
    }
  });
}

TEST(Gemm, CutsPanelsThatWouldPassTheirCap) {
  on_ranks({2}, [](const Comm& comm) {
    on_each_shape(comm, [](const ProcessGrid& processes, Random& random) {
      const ElementType element = element_type<Complex>;
      multiply_and_compare(processes, random, {2, 3, 400000, element, {}, 64});
      multiply_and_compare(processes, random, {400000, 2, 3, element, {}, 64});
      multiply_and_compare(processes, random, {3, 400000, 2, element, {.b = Op::transpose}, 64});
    });
  });
}

TEST(Gemm, AddsOnesAndNeverReadsCWhenBetaIsZero) {
  on_ranks({6}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {2, 3}});
    const ElementType element = element_type<double>;
    const Dealt a(processes, {5, 7, 2, 2}, element, constant(1));
    const Dealt b(processes, {7, 3, 2, 2}, element, constant(1));
    Dealt ones(processes, {5, 3, 2, 2}, element, constant(1));
    Dealt unset(processes, {5, 3, 2, 2}, element, constant(std::nan("")));
    gemm(1, a.matrix, b.matrix, 1, ones.matrix);
    gemm(1, a.matrix, b.matrix, 0, unset.matrix);
    EXPECT_TRUE(ones.holds(constant(8)));
    EXPECT_TRUE(unset.holds(constant(7)));
  });
}

// Only the pages that hold the elements are ever touched.
TEST(Gemm, SplitsALeadingDimensionPastThirtyTwoBits) {
  on_ranks({1}, [](const Comm& comm) {
    const std::int64_t leading = (std::int64_t{1} << 31) + 5;
    const auto elements = static_cast<std::size_t>(leading + 6);
    void* const memory = mmap(nullptr, elements * sizeof(float), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) GTEST_SKIP() << "8 GiB of addresses were refused";
    const ProcessGrid processes(comm, {.ranks = {1, 1}});
    const auto part = [&](std::size_t row) {
      return MatrixView<float>(processes, std::span(static_cast<float*>(memory), elements).subspan(row),
                               {.rows = 2, .cols = 2, .leading_dimension = leading});
    };
    const MatrixView<float> a = part(0);
    const MatrixView<float> b = part(2);
    const MatrixView<float> c = part(4);
    for (int at = 0; at < 4; ++at) {
      a(at / 2, at % 2) = static_cast<float>(1 + at);
      b(at / 2, at % 2) = static_cast<float>(5 + at);
    }
    gemm(1, a, b, 0, c);
    EXPECT_EQ(std::vector({c(0, 0), c(0, 1), c(1, 0), c(1, 1)}), std::vector<float>({19, 22, 43, 50}));
    gemm(1, a, b, 0, c, {Op::transpose, Op::transpose});
    EXPECT_EQ(std::vector({c(0, 0), c(0, 1), c(1, 0), c(1, 1)}), std::vector<float>({23, 31, 34, 46}));
    munmap(memory, elements * sizeof(float));
  });
}

TEST(Gemm, RefusesBadOperandsOnEveryRankBeforeCChanges) {
  on_ranks({1, 4}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {1, comm.size()}});
    const ElementType element = element_type<double>;
    const Entries entries = small_integers(1, element);
    // All of it lies on rank 0, so only that rank can see an overlap.
    Dealt c(processes, {4, 4}, element, entries);
    const Matrix<double> square(processes, {4, 4});
    const Matrix<double> wide(processes, {4, 5});
    const Matrix<float> single(processes, {4, 4});
    const Matrix<double> elsewhere(ProcessGrid(comm.split(0), {.ranks = {comm.size(), 1}}), {4, 4});
    EXPECT_REFUSED(gemm(1, wide, square, 0, c.matrix), "op(A) is 4x5, op(B) is 4x4 and C is 4x4");
    EXPECT_REFUSED(gemm(1, square, wide, 0, c.matrix, {.b = Op::transpose}), "op(B) is 5x4");
    EXPECT_REFUSED(gemm(1, square, single, 0, c.matrix), "B (4x4) holds float32");
    EXPECT_REFUSED(gemm(1, elsewhere, square, 0, c.matrix), "A (4x4) is on a process grid");
    EXPECT_REFUSED(gemm(1, square, c.matrix, 0, c.matrix), "C (4x4) overlaps B (4x4)");
    EXPECT_REFUSED(gemm(Complex(0, 1), square, square, 0, c.matrix), "alpha or beta is complex");
    EXPECT_REFUSED(gemm(1, comm.rank() == 0 ? Matrix<double>() : square, square, 0, c.matrix), "Matrix");
    if (comm.size() > 1) {
      const Op op = comm.rank() == 3 ? Op::transpose : Op::none;
      EXPECT_REFUSED(gemm(1, square, square, 0, c.matrix, {.a = op}),
                     "transpose on rank 3 but none on rank 0");
      EXPECT_REFUSED(gemm(comm.rank(), square, square, 0, c.matrix), "alpha is");
      EXPECT_REFUSED(gemm(1, square, square, 1 + 0.5 * comm.rank(), c.matrix), "beta is 1.5 on rank 1 but 1");
    }
    EXPECT_TRUE(c.holds(entries));
  });
}

}  // namespace
}  // namespace haloport::test
