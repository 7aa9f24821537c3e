#include "exchange/operations.hpp"

#include "support/random.hpp"

#include <algorithm>

namespace haloport::test {

namespace {

// Small enough for exact sums.
double value_at(Index at, const Index& cells, int round, int rank = 0) {
  std::uint64_t seed = mix(static_cast<std::uint64_t>(1000L * round + rank));
  for (int axis = 0; axis < at.size(); ++axis)
    seed = mix(seed + static_cast<std::uint64_t>((at[axis] % cells[axis] + cells[axis]) % cells[axis]));
  return static_cast<double>(seed % 100000);
}

template <class Pending>
class Checked : public Operation {
 public:
  void start(int round) final {
    write(round_ = round);
    pending_ = begin();
  }
  void run(int round) final {
    write(round_ = round);
    block();
    EXPECT_EQ(wrong(round_), 0);
  }
  bool test() final { return pending_.test(); }
  void finish() final {
    pending_.finish();
    EXPECT_EQ(wrong(round_), 0);
  }

 private:
  virtual void write(int round) = 0;
  virtual Pending begin() = 0;
  virtual void block() { begin().finish(); }
  virtual std::int64_t wrong(int round) = 0;

  Pending pending_;
  int round_ = 0;
};

class RowsToColumns final : public Checked<PendingMove> {
 public:
  RowsToColumns(const Comm& comm, std::int64_t side, Order order)
      : from_(Grid(comm, {.cells = {side, side}, .ranks = {0, 1}})),
        to_(Grid(comm, {.cells = {side, side}, .ranks = {1, 0}}), {.order = order}),
        plan_(from_, to_) {}

 private:
  void write(int round) override {
    from_.fill([&](const Index& at) { return value_at(at, from_.grid().cells(), round); });
  }
  PendingMove begin() override { return plan_.start(from_, to_); }
  std::int64_t wrong(int round) override {
    std::int64_t count = 0;
    for (const LocalIndex& at : to_.local())
      count += to_(at) != value_at(to_.grid().to_global(at), to_.grid().cells(), round) ? 1 : 0;
    return count;
  }

  Field<double> from_;
  Field<double> to_;
  Redistribution plan_;
};

class ColumnShift final : public Checked<PendingMove> {
 public:
  ColumnShift(const Comm& comm, std::int64_t side, std::int64_t distance)
      : matrix_(ProcessGrid(comm, {.ranks = {1, 0}}),
                {.rows = side, .cols = side, .block_rows = 16, .block_cols = 16}),
        plan_(Shift::columns(matrix_, distance)),
        shape_{side, side},
        distance_(distance) {}

 private:
  void write(int round) override {
    for (const LocalIndex& at : matrix_.local())
      matrix_(at[0], at[1]) = value_at(matrix_.to_global(at), shape_, round);
  }
  PendingMove begin() override { return plan_.start(matrix_); }
  std::int64_t wrong(int round) override {
    std::int64_t count = 0;
    for (const LocalIndex& at : matrix_.local()) {
      Index source = matrix_.to_global(at);
      source[1] += distance_;
      count += matrix_(at[0], at[1]) != value_at(source, shape_, round) ? 1 : 0;
    }
    return count;
  }

  Matrix<double> matrix_;
  Shift plan_;
  Index shape_;
  std::int64_t distance_;
};

class OnHalo : public Checked<PendingExchange> {
 public:
  OnHalo(const Grid& on, std::int64_t ghosts, Corners corners)
      : grid(on),
        u(on, {.ghosts = ghosts}),
        halo({.corners = corners}, u),
        may_write(corners != Corners::axis_by_axis) {}

 protected:
  [[nodiscard]] bool is_ghost(const LocalIndex& at) const { return !u.local().contains(at); }

  Grid grid;
  Field<double> u;
  Halo halo;
  bool may_write;
};

class GhostExchange final : public OnHalo {
  using OnHalo::OnHalo;

  void write(int round) override {
    u.fill([&](const Index& at) { return value_at(at, grid.cells(), round); });
  }
  PendingExchange begin() override {
    PendingExchange pending = halo.start(u);
    if (may_write) u.fill(-1);
    return pending;
  }
  void block() override { halo.exchange(u); }
  std::int64_t wrong(int round) override {
    std::int64_t count = 0;
    for (const LocalIndex& at : u.with_ghosts())
      count += is_ghost(at) && u(at) != value_at(grid.to_global(at), grid.cells(), round) ? 1 : 0;
    return count;
  }
};

class GhostSum final : public OnHalo {
  using OnHalo::OnHalo;

  void write(int round) override {
    for (const LocalIndex& at : u.with_ghosts())
      u(at) = value_at(grid.to_global(at), grid.cells(), round, grid.comm().rank());
  }
  PendingExchange begin() override {
    PendingExchange pending = halo.start_accumulate(u);
    for (const LocalIndex& at : u.with_ghosts()) u(at) = may_write && is_ghost(at) ? -1 : u(at);
    return pending;
  }
  // Each owned cell gets the sum of all its images that any rank stores.
  std::int64_t wrong(int round) override {
    Field<double> expected(grid);
    const std::int64_t width = u.spec().ghosts.low[0];
    for (int rank = 0; rank < grid.comm().size(); ++rank) {
      Box stored = grid.owned(rank);
      for (int axis = 0; axis < stored.axes() && !grid.owned(rank).empty(); ++axis) {
        stored.start[axis] -= width;
        stored.stop[axis] += width;
      }
      for (Index at : stored) {
        for (int axis = 0; axis < at.size(); ++axis)
          at[axis] = (at[axis] + width * grid.cells()[axis]) % grid.cells()[axis];
        if (grid.owned().contains(at)) expected(grid.to_local(at)) += value_at(at, grid.cells(), round, rank);
      }
    }
    std::int64_t count = 0;
    for (const LocalIndex& at : u.local()) count += u(at) != expected(at) ? 1 : 0;
    return count;
  }
};

}  // namespace

OperationPointer redistribution_of(const Comm& comm, std::int64_t side, Order order) {
  return std::make_unique<RowsToColumns>(comm, side, order);
}

OperationPointer shift_of(const Comm& comm, std::int64_t side, std::int64_t distance) {
  return std::make_unique<ColumnShift>(comm, side, distance);
}

OperationPointer exchange_on(const Grid& grid, std::int64_t ghosts, Corners corners) {
  return std::make_unique<GhostExchange>(grid, ghosts, corners);
}

OperationPointer accumulation_on(const Grid& grid, std::int64_t ghosts, Corners corners) {
  return std::make_unique<GhostSum>(grid, ghosts, corners);
}

}  // namespace haloport::test
