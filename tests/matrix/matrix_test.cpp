#include "matrix/dealt.hpp"
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <limits>

namespace haloport::test {
namespace {

void expect_indices(const ProcessGrid& processes, const MatrixSpec& spec) {
  const Entries entries = small_integers(1, element_type<double>);
  const Dealt dealt(processes, spec, element_type<double>, entries);
  const auto size = static_cast<std::size_t>(storage_size(processes, spec));
  const MatrixView<double> view(processes, {static_cast<double*>(dealt.matrix.data()), size}, spec);
  EXPECT_EQ(local_extents(processes, spec), Index({dealt.own[0].size(), dealt.own[1].size()}));
  for (const LocalIndex& at : view.local()) {
    const Index global{dealt.own[0][static_cast<std::size_t>(at[0])],
                       dealt.own[1][static_cast<std::size_t>(at[1])]};
    EXPECT_EQ(view.to_global(at), global);
    EXPECT_EQ(view.to_local(global), at);
    EXPECT_EQ(view.owner(global), processes.comm().rank());
    EXPECT_EQ(view.at(at[0], at[1]), entries(global[0], global[1]));
  }
}

TEST(Matrix, ConvertsIndicesBothWays) {
  on_any_ranks([](const Comm& comm) {
    on_each_shape(comm, [](const ProcessGrid& processes, Random& random) {
      for (int round = 0; round < 12; ++round)
        expect_indices(processes, random_spec(random, processes, round, random.between(0, 13)));
    });
  });
}

TEST(Matrix, CountsPastThirtyTwoBits) {
  on_ranks({2}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {2, 1}});
    const std::int64_t half = std::int64_t{3} << 31;
    const MatrixSpec spec{.rows = 2 * half + 1, .cols = 0, .block_rows = 3};
    EXPECT_EQ(local_extents(processes, spec)[0], comm.rank() == 0 ? half + 1 : half);
    EXPECT_REFUSED(Matrix<float>(processes, spec).descriptor(0), "rows is 12884901889");
    EXPECT_REFUSED(storage_size(processes, {.rows = 4 * half, .cols = 4 * half}), "more than 2^60 bytes");
  });
}

TEST(Matrix, OwnsItsMemoryLikeAVector) {
  on_ranks({1}, [](const Comm& comm) {
    Matrix<float> a(ProcessGrid(comm, {.ranks = {1, 1}}), {.rows = 3, .cols = 2});
    a(2, 1) = 7;
    Matrix<float> copy = a;
    copy(2, 1) += 1;
    const float* const data = a.data();
    const Matrix<float> moved = std::move(a);
    const MatrixView<const float> view = moved;
    EXPECT_EQ(view.data(), data);
    EXPECT_EQ(std::vector(view.storage().begin(), view.storage().end()),
              std::vector<float>({0, 0, 0, 0, 0, 7}));
    EXPECT_EQ(copy.at(2, 1), 8);
    const Matrix<float> none;
    copy = none;
    EXPECT_FALSE(copy);
  });
}

TEST(Matrix, RefusesWhatMakesNoSense) {
  on_ranks({2}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {1, 2}});
    const auto make = [&](const MatrixSpec& spec) { return Matrix<double>(processes, spec); };
    EXPECT_REFUSED(Matrix<double>(ProcessGrid(comm, {.ranks = {2}}), {}), "has 1 axis");
    EXPECT_REFUSED(make({.rows = -1}), "rows is -1");
    EXPECT_REFUSED(make({.block_cols = 0}), "block_cols is 0");
    EXPECT_REFUSED(make({.first_process_col = 2}), "first_process_col is 2", "give 0 to 1");
    EXPECT_REFUSED(make({.rows = 5, .leading_dimension = 4}), "leading_dimension is 4", "has 5 rows");
    EXPECT_REFUSED(make({.leading_dimension = 4, .layout = MatrixLayout::tiles}), "tiles have no gaps");
    EXPECT_REFUSED(make({.layout = MatrixLayout::tiles}).descriptor(0), "cannot read tiles");

    const MatrixSpec spec{.rows = 3, .cols = 4, .block_cols = 2};
    std::vector<double> storage(7);
    EXPECT_REFUSED(MatrixView<double>(processes, storage, spec), "has 7 elements", "needs 6");
    EXPECT_REFUSED(AnyMatrix(processes, element_type<long>, storage.data(), 6, spec), "int64");
    EXPECT_REFUSED(make(spec).at(0, 2), "Matrix::at");
    EXPECT_REFUSED(make(spec).owner({3, 0}), "Matrix::owner");
    EXPECT_REFUSED(make(spec).to_global({0, 2}), "Matrix::to_global");
    EXPECT_REFUSED(Matrix<double>().rows(), "Matrix");
  });
}

TEST(Matrix, TakesADescriptorOnlyWhereRanksKeepTheirNumbers) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Index ranks{comm.size(), 1};
    Descriptor descriptor{1, 42, 5, 4, 2, 3, comm.size() - 1, 0, 6};
    std::vector<double> storage(24);
    const auto view = [&](bool reorder) {
      return MatrixView<double>::from_descriptor(ProcessGrid(comm, {.ranks = ranks, .reorder = reorder}),
                                                 storage, descriptor);
    };
    EXPECT_EQ(view(false).descriptor(42), descriptor);
    EXPECT_EQ(&view(false)(1, 2), &storage[13]);
    EXPECT_REFUSED(view(true), "without reorder");
    EXPECT_REFUSED(spec_from_descriptor(view(false).processes(), std::vector<int>(7)), "7 entries");
    descriptor[0] = 501;
    EXPECT_REFUSED(view(false), "type is 501");
  });
}

void redistribute_randomly(const ProcessGrid& processes, const ProcessGrid& others, Random& random,
                           std::int64_t most) {
  const ElementType element = random_scalar(random);
  const std::int64_t rows = random.between(most / 2 - 10, most);
  const std::int64_t cols = random.between(most / 2 - 10, most);
  const Entries entries = small_integers(1, element);
  const Entries other = small_integers(2, element);
  Dealt from(processes, random_spec(random, processes, rows, cols), element, entries);
  Dealt to(others, random_spec(random, others, rows, cols), element, other);
  Dealt turned(others, random_spec(random, others, cols, rows), element, other);
  redistribute(from.matrix, to.matrix);
  EXPECT_TRUE(to.holds(entries));
  transpose(from.matrix, turned.matrix);
  EXPECT_TRUE(turned.holds([&](std::int64_t i, std::int64_t j) { return entries(j, i); }));
  EXPECT_TRUE(from.holds(entries));
}

TEST(Matrix, RedistributesAndTransposesBetweenAnyLayouts) {
  on_any_ranks([](const Comm& comm) {
    const Comm backwards = comm.split(0, -comm.rank());
    on_each_shape(comm, [&](const ProcessGrid& processes, Random& random) {
      const ProcessGrid others(backwards, {.ranks = {processes.ranks()[1], processes.ranks()[0]}});
      for (int round = 0; round < 6; ++round)
        redistribute_randomly(processes, round % 2 == 0 ? others : processes, random, round < 2 ? 400 : 20);
    });
  });
}

TEST(Matrix, MovesToAndFromAFieldAndOneRank) {
  on_ranks({1, 4, 6}, [](const Comm& comm) {
    on_each_shape(comm, [&](const ProcessGrid& processes, Random& random) {
      const Entries entries = small_integers(1, element_type<Complex>);
      const Entries zeros = [](std::int64_t, std::int64_t) { return Complex(); };
      Dealt from(processes, random_spec(random, processes, 23, 17), element_type<Complex>, entries);
      Dealt back(processes, random_spec(random, processes, 23, 17), element_type<Complex>, zeros);
      const Grid grid(comm, {.cells = {23, 17}});
      Field<Complex> field(grid, {.ghosts = 1});
      redistribute(from.matrix, field);
      for (const Index& cell : grid.owned()) EXPECT_EQ(field(grid.to_local(cell)), entries(cell[0], cell[1]));
      redistribute(field, back.matrix);
      EXPECT_TRUE(back.holds(entries));

      std::vector<Complex> whole(23 * 17);
      gather(from.matrix, whole, 0, Order::column_major);
      for (std::int64_t at = 0; comm.rank() == 0 && at < 23 * 17; ++at)
        EXPECT_EQ(whole[static_cast<std::size_t>(at)], entries(at % 23, at / 23));
    });
  });
}

Entries shifted(const Entries& entries, const MatrixSpec& spec, int axis, std::int64_t distance) {
  const std::int64_t extent = std::max<std::int64_t>(axis == 0 ? spec.rows : spec.cols, 1);
  return [=, by = distance % extent + extent](std::int64_t i, std::int64_t j) {
    return axis == 0 ? entries((i + by) % extent, j) : entries(i, (j + by) % extent);
  };
}

void shift_randomly(const ProcessGrid& processes, Random& random, std::int64_t rows, std::int64_t cols) {
  const ElementType element = random_scalar(random);
  const MatrixSpec spec = random_spec(random, processes, rows, cols);
  const Entries entries = small_integers(1, element);
  for (const int axis : {0, 1}) {
    const std::int64_t block = axis == 0 ? spec.block_rows : spec.block_cols;
    const std::int64_t extent = axis == 0 ? rows : cols;
    const std::int64_t distance =
        random.pick({-1, 1}) * random.pick({block, random.between(0, block), random.between(0, 2 * extent)});
    SCOPED_TRACE("axis " + std::to_string(axis) + " by " + std::to_string(distance));
    Dealt dealt(processes, spec, element, entries);
    if (random.one_in(2)) {
      axis == 0 ? shift_rows(dealt.matrix, distance) : shift_columns(dealt.matrix, distance);
      EXPECT_TRUE(dealt.holds(shifted(entries, spec, axis, distance)));
      continue;
    }
    Shift plan = (axis == 0 ? Shift::rows : Shift::columns)(dealt.matrix, distance);
    const long before = allocations();
    plan.run(dealt.matrix);
    for (PendingMove pending = plan.start(dealt.matrix); !pending.test();) {
    }
    EXPECT_EQ(allocations(), before);
    EXPECT_TRUE(dealt.holds(shifted(entries, spec, axis, 2 * distance)));
  }
}

TEST(MatrixShift, MovesRandomMatricesByAnyDistance) {
  on_any_ranks([](const Comm& comm) {
    on_each_shape(comm, [](const ProcessGrid& processes, Random& random) {
      for (int round = 0; round < 8; ++round)
        shift_randomly(processes, random, round * 3, random.between(0, 20));
      // Several windows, several strips, and a row or a column that is longer than a piece.
      shift_randomly(processes, random, random.between(200, 400), random.between(200, 400));
      shift_randomly(processes, random, random.between(20000, 30000), random.between(1, 9));
      shift_randomly(processes, random, random.between(1, 9), random.between(20000, 30000));
    });
  });
}

TEST(MatrixShift, RotatesTheTilesOfTheLastProcessColumn) {
  on_ranks({3}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {1, 3}});
    const auto rank = static_cast<float>(comm.rank());
    std::vector<float> row{rank, rank + 3};
    const MatrixView<float> view(processes, row, {.rows = 1, .cols = 6, .block_cols = 1});
    shift_columns(view, 1);
    EXPECT_EQ(row, comm.rank() == 2 ? std::vector<float>({3, 0}) : std::vector<float>({rank + 1, rank + 4}));
    shift_columns(view, std::numeric_limits<std::int64_t>::min());  // 4 modulo 6
    shift_columns(view, 1);
    EXPECT_EQ(row, std::vector<float>({rank, rank + 3}));
  });
}

TEST(MatrixShift, RefusesRanksThatDisagreeAndOtherLayouts) {
  on_ranks({2}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {1, 2}});
    const Entries entries = small_integers(1, element_type<float>);
    Dealt dealt(processes, {.rows = 4, .cols = 8, .block_cols = 2}, element_type<float>, entries);
    Matrix<float> other(processes, {.rows = 4, .cols = 8, .block_cols = 1 + 2 * comm.rank()});
    EXPECT_REFUSED(shift_columns(dealt.matrix, 1 + comm.rank()), "2 on rank 1 but 1 on rank 0");
    EXPECT_REFUSED(comm.rank() == 0 ? shift_rows(dealt.matrix, 1) : shift_columns(dealt.matrix, 1),
                   "the call is");
    EXPECT_REFUSED(shift_columns(other, 1), "blocks of 3", "the same MatrixSpec");
    EXPECT_REFUSED(Shift::columns(dealt.matrix, 1).run(other), "the plan was made for");
    EXPECT_TRUE(dealt.holds(entries));
  });
}

}  // namespace
}  // namespace haloport::test
