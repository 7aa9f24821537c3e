// Haloport and ScaLAPACK on the same arrays.
#include "scalapack.hpp"

#include "matrix/dealt.hpp"
#include "support/ranks.hpp"

#include <algorithm>

extern "C" {
int numroc_(const int* extent, const int* block, const int* coord, const int* first, const int* ranks);
void descinit_(int* descriptor, const int* rows, const int* cols, const int* block_rows,
               const int* block_cols, const int* first_row, const int* first_col, const int* context,
               const int* leading, int* info);
void Cblacs_gridinfo(int context, int* rows, int* cols, int* row, int* col);
void Cpdgemr2d(int m, int n, const void* a, int ia, int ja, const int* desc_a, void* b, int ib, int jb,
               const int* desc_b, int context);
}

namespace haloport::test {
namespace {

using bench::Blacs;

// An array as a ScaLAPACK code makes it, and a twin with the same numbers.
struct Arrays {
  Arrays(const Blacs& blacs, Random& random, int rows, int cols) {
    const auto between = [&](int low, int high) { return static_cast<int>(random.between(low, high)); };
    std::array<int, 2> ranks{};
    std::array<int, 2> here{};
    Cblacs_gridinfo(blacs.context, ranks.data(), &ranks[1], here.data(), &here[1]);
    const std::array block{between(1, 9), between(1, 9)};
    const std::array first{between(0, ranks[0] - 1), between(0, ranks[1] - 1)};
    const int leading = numroc_(&rows, block.data(), here.data(), first.data(), ranks.data()) + between(1, 3);
    const int local_cols = numroc_(&cols, &block[1], &here[1], &first[1], &ranks[1]);
    Descriptor descriptor{};
    int info = 0;
    descinit_(descriptor.data(), &rows, &cols, block.data(), &block[1], first.data(), &first[1],
              &blacs.context, &leading, &info);
    Random own(random.bits() + static_cast<std::uint64_t>(blacs.processes.comm().rank()));
    for (int i = 0; i < leading * local_cols; ++i) mine.push_back(static_cast<double>(own.between(-99, 99)));
    theirs = mine;
    ours = MatrixView<double>::from_descriptor(blacs.processes, mine, descriptor);
    twin = MatrixView<double>::from_descriptor(blacs.processes, theirs, descriptor);
    EXPECT_EQ(ours.descriptor(blacs.context), descriptor);
  }

  std::vector<double> mine;
  std::vector<double> theirs;
  MatrixView<double> ours;
  MatrixView<double> twin;
};

void on_each_context(const std::function<void(const Blacs&, Random&)>& body) {
  on_any_ranks([&](const Comm& comm) {
    on_each_shape(comm, [&](const ProcessGrid& shape, Random& random) {
      for (const Order numbering : {Order::row_major, Order::column_major}) {
        const Blacs blacs(comm, static_cast<int>(shape.ranks()[0]), static_cast<int>(shape.ranks()[1]),
                          numbering);
        for (int round = 0; round < 3; ++round) body(blacs, random);
      }
    });
  });
}

int random_size(Random& random) { return static_cast<int>(random.between(1, 50)); }

TEST(ScaLAPACK, PdgemmGivesTheSameProduct) {
  on_each_context([](const Blacs& blacs, Random& random) {
    const int m = random_size(random);
    const int n = random_size(random);
    const int k = random_size(random);
    const char* const ops = random.pick({"NN", "NT", "TN", "TT"});
    const auto op = [](char letter) { return letter == 'N' ? Op::none : Op::transpose; };
    const Arrays a(blacs, random, ops[0] == 'N' ? m : k, ops[0] == 'N' ? k : m);
    const Arrays b(blacs, random, ops[1] == 'N' ? k : n, ops[1] == 'N' ? n : k);
    Arrays c(blacs, random, m, n);
    gemm(2, a.ours, b.ours, -3, c.ours, {op(ops[0]), op(ops[1])});
    blacs.gemm(ops, 2, a.twin, b.twin, -3, c.twin);
    EXPECT_EQ(c.mine, c.theirs);
  });
}

TEST(ScaLAPACK, Pdgemr2dGivesTheSameRedistribution) {
  on_each_context([](const Blacs& blacs, Random& random) {
    const Index ranks = blacs.processes.ranks();
    const Blacs other(blacs.processes.comm(), static_cast<int>(ranks[1]), static_cast<int>(ranks[0]));
    const int rows = random_size(random);
    const int cols = random_size(random);
    const Arrays from(blacs, random, rows, cols);
    Arrays to(other, random, rows, cols);
    redistribute(from.ours, to.ours);
    Cpdgemr2d(rows, cols, from.twin.data(), 1, 1, from.twin.descriptor(blacs.context).data(), to.twin.data(),
              1, 1, to.twin.descriptor(other.context).data(), blacs.context);
    EXPECT_EQ(to.mine, to.theirs);
  });
}

}  // namespace
}  // namespace haloport::test
