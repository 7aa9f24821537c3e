#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <algorithm>
#include <numeric>

namespace haloport::test {
namespace {

// Whatever the decomposition, byte b of component c of a cell is a hash of the three and of the round.
struct Contents {
  std::size_t element = 8;
  std::int64_t components = 1;
  Index axes{};  // of the cell in the original, if they are permuted

  void write(std::byte* to, const Index& cell, std::int64_t component, int round) const {
    std::uint64_t hash = mix(static_cast<std::uint64_t>(component * 16 + round));
    for (int axis = 0; axis < cell.size(); ++axis)
      hash +=
          mix(static_cast<std::uint64_t>(cell[axis] * max_axes + (axes.empty() ? axis : axes[axis]) + 999));
    for (std::size_t b = 0; b < element; ++b) {
      if (b % 8 == 0) hash = mix(hash);
      to[b] = static_cast<std::byte>(hash >> (b % 8 * 8));
    }
  }
};

Grid randomly_cut(const Comm& comm, const Index& cells, Random& random) {
  Index ranks = Index::filled(cells.size(), 1);
  for (int left = comm.size(), factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor)
      ranks[static_cast<int>(random.between(0, cells.size() - 1))] *= factor;
  }
  std::vector<std::vector<std::int64_t>> cuts;
  for (int axis = 0; axis < cells.size(); ++axis) {
    std::vector<std::int64_t>& list = cuts.emplace_back();
    if (random.one_in(2)) continue;
    list = {0, cells[axis]};
    while (std::ssize(list) <= ranks[axis]) list.push_back(random.between(0, cells[axis]));
    std::sort(list.begin(), list.end());
  }
  const Order numbering = random.pick({Order::row_major, Order::column_major});
  return {comm, {.cells = cells, .ranks = ranks, .cuts = cuts, .reorder = true, .numbering = numbering}};
}

// A field in a random layout, with sentinels round the owned cells.
class Sample {
 public:
  Sample(const Grid& grid, const Contents& contents, Random& random) : contents_(contents) {
    FieldSpec spec{.ghosts = Ghosts::low_high(Index::filled(grid.axes(), random.between(0, 1)),
                                              Index::filled(grid.axes(), random.between(0, 1))),
                   .components = contents.components};
    const std::uint64_t seed = random.bits();
    if (seed % 3 == 0) {
      // Each rank nests and pads the axes in its own way.
      Random own(seed + static_cast<std::uint64_t>(grid.comm().rank()));
      std::vector<int> nesting(static_cast<std::size_t>(grid.axes()));
      std::iota(nesting.begin(), nesting.end(), 0);
      own.shuffle(nesting);
      spec.strides = Index::filled(grid.axes(), 0);
      std::int64_t stride = contents.components;
      for (const int axis : nesting) {
        spec.strides[axis] = stride;
        stride *= grid.owned().extent(axis) + own.between(2, 3);
      }
    } else {
      spec.order = random.pick({Order::row_major, Order::column_major});
      spec.component_order =
          random.pick({ComponentOrder::innermost, ComponentOrder::outermost, ComponentOrder::middle});
    }
    const auto elements = static_cast<std::size_t>(storage_size(grid, spec));
    bytes_.resize(elements * contents.element);
    field = AnyField(grid, {.size = contents.element}, bytes_.data(), elements, spec);
    fill(0);
  }

  void fill(int round) { std::ranges::copy(image(round), bytes_.begin()); }
  [[nodiscard]] bool holds(int round) const { return bytes_ == image(round); }

  AnyField field;

 private:
  [[nodiscard]] std::vector<std::byte> image(int round) const {
    std::vector<std::byte> all(bytes_.size());
    for (std::size_t i = 0; i < all.size(); ++i)
      all[i] = static_cast<std::byte>(i * 7 + reinterpret_cast<std::uintptr_t>(bytes_.data()) / 16);
    const Box owned = field.grid().owned();
    const Index low = field.spec().ghosts.low;
    for (const Index& cell : owned) {
      std::int64_t at = 0;
      for (int axis = 0; axis < cell.size(); ++axis)
        at += (cell[axis] - owned.start[axis] + low[axis]) * field.stride(axis);
      for (std::int64_t c = 0; c < contents_.components; ++c, at += field.component_stride())
        contents_.write(&all[static_cast<std::size_t>(at) * contents_.element], cell, c, round);
    }
    return all;
  }

  Contents contents_;
  std::vector<std::byte> bytes_;
};

// Every fourth has enough cells for several pieces to a peer.
Index random_cells(Random& random) {
  const auto axes = static_cast<std::size_t>(random.between(1, 4));
  const std::int64_t most = random.one_in(4) ? std::array{60000, 300, 45, 17}[axes - 1] : 7;
  Index cells;
  for (std::size_t axis = 0; axis < axes; ++axis) cells.push_back(random.between(most / 2 - 2, most));
  return cells;
}

Contents random_contents(Random& random) {
  return {random.pick<std::size_t>({1, 4, 8, 8, 16, 20}), random.pick({1, 1, 3})};
}

void there_and_back(const Comm& from_comm, const Comm& to_comm, Random& random) {
  const Index cells = random_cells(random);
  Contents contents = random_contents(random);
  Sample from(randomly_cut(from_comm, cells, random), contents, random);

  std::vector<int> axes(static_cast<std::size_t>(cells.size()));
  std::iota(axes.begin(), axes.end(), 0);
  if (random.one_in(2)) random.shuffle(axes);
  contents.axes = Index(axes);
  Index turned = cells;
  Index back = cells;
  for (int axis = 0; axis < cells.size(); ++axis) {
    turned[axis] = cells[static_cast<int>(contents.axes[axis])];
    back[static_cast<int>(contents.axes[axis])] = axis;
  }
  Sample to(randomly_cut(to_comm, turned, random), contents, random);

  Redistribution plan(from.field, to.field, {.axes = contents.axes});
  from.fill(1);
  plan.run(from.field, to.field);
  EXPECT_TRUE(to.holds(1));
  EXPECT_TRUE(from.holds(1));

  from.fill(2);
  for (PendingMove pending = plan.start(from.field, to.field); !pending.test();) {
  }
  from.fill(3);
  redistribute(to.field, from.field, {.axes = back});
  EXPECT_TRUE(from.holds(2));
}

TEST(Redistribution, MovesRandomFieldsThereAndBack) {
  on_any_ranks([](const Comm& comm) {
    const Comm backwards = comm.split(0, -comm.rank());
    for (int round = 0; round < 16; ++round) {
      SCOPED_TRACE(round);
      Random random(static_cast<std::uint64_t>(100 * comm.size() + round));
      there_and_back(comm, round % 2 == 0 ? comm : backwards, random);
    }
  });
}

TEST(Redistribution, TurnsPencilsOfSeveralTiles) {
  on_ranks({1, 2, 4}, [](const Comm& comm) {
    const Index cells{150, 3, 1100};
    const Grid slabs(comm, {.cells = cells, .ranks = {0, 1, 1}});
    const Grid pencils(comm, {.cells = cells, .ranks = {1, 1, 0}});
    Field<double> from(slabs, {});
    Field<double> to(pencils, {.order = Order::column_major});
    const auto number = [](const Index& at) {
      return static_cast<double>((at[0] * 3 + at[1]) * 1100 + at[2]);
    };
    for (const Index& cell : slabs.owned()) from(slabs.to_local(cell)) = number(cell);
    Redistribution plan(from, to);
    const long before = allocations();
    plan.run(from, to);
    EXPECT_EQ(allocations(), before);
    const Box owned = pencils.owned();
    EXPECT_TRUE(std::all_of(owned.begin(), owned.end(),
                            [&](const Index& cell) { return to(pencils.to_local(cell)) == number(cell); }));
  });
}

TEST(Redistribution, MovesElementsLargerThanAPiece) {
  on_ranks({1, 3}, [](const Comm& comm) {
    Random random(1);
    const Contents contents{.element = 40001};
    Sample from(Grid(comm, {.cells = {4, 3}, .ranks = {0, 1}}), contents, random);
    Sample to(Grid(comm, {.cells = {4, 3}, .ranks = {1, 0}}), contents, random);
    from.fill(1);
    redistribute(from.field, to.field);
    EXPECT_TRUE(to.holds(1));
  });
}

TEST(Redistribution, JoinsGridsOnDifferentRanks) {
  on_ranks({2, 5}, [](const Comm& comm) {
    const int side = comm.rank() % 2;
    const Index cells{9, 14};
    Random random(static_cast<std::uint64_t>(side));
    Sample part(randomly_cut(comm.split(side), cells, random), {}, random);
    AnyField none;
    part.fill(side + 1);
    redistribute(side == 0 ? part.field : none, side == 1 ? part.field : none, {.comm = comm});
    EXPECT_TRUE(part.holds(1));

    Random common(7);
    Sample whole(randomly_cut(comm, cells, common), {}, common);
    redistribute(side == 1 ? part.field : none, whole.field);
    EXPECT_TRUE(whole.holds(1));
    whole.fill(3);
    redistribute(whole.field, side == 0 ? part.field : none);
    EXPECT_TRUE(part.holds(side == 0 ? 3 : 1));

    EXPECT_REFUSED(redistribute(whole.field, part.field),
                   comm.size() == 2 ? "but 2 gave it" : "the target is");
    EXPECT_REFUSED(redistribute(whole.field, none), "holds the start of the target");
    EXPECT_REFUSED(redistribute(whole.field, comm.rank() == 1 ? none : whole.field), "target");
  });
}

TEST(Redistribution, PassesOverRanksThatStandNowhere) {
  on_ranks({3}, [](const Comm& comm) {
    const std::array boxes{Box{{5}, {8}}, Box{{0}, {0}}, Box{{0}, {5}}};
    Random random(2);
    Sample from(Grid::from_owned(comm, boxes[static_cast<std::size_t>(comm.rank())]), {}, random);
    Sample to(Grid(comm, {.cells = {8}}), {}, random);
    from.fill(1);
    redistribute(from.field, to.field);
    EXPECT_TRUE(to.holds(1));
    to.fill(2);
    redistribute(to.field, from.field);
    EXPECT_TRUE(from.holds(2));
  });
}

TEST(Redistribution, GathersAndScattersInEitherOrder) {
  on_any_ranks([](const Comm& comm) {
    using Cell = std::array<std::byte, 4>;
    for (const Order order : {Order::row_major, Order::column_major}) {
      Random random(static_cast<std::uint64_t>(10 * comm.size()) + static_cast<std::uint64_t>(order));
      const Index cells = random_cells(random);
      const Contents contents{sizeof(Cell), random.between(1, 2)};
      Sample sample(randomly_cut(comm, cells, random), contents, random);
      const auto root = static_cast<int>(random.between(0, comm.size() - 1));
      const bool is_root = sample.field.grid().comm().rank() == root;
      const auto dense = [&](int round) {
        std::vector<Cell> all;
        Index outer_first = cells;
        if (order == Order::column_major) std::reverse(outer_first.begin(), outer_first.end());
        for (Index cell : Box{Index::filled(cells.size(), 0), outer_first}) {
          if (order == Order::column_major) std::reverse(cell.begin(), cell.end());
          for (std::int64_t c = 0; is_root && c < contents.components; ++c)
            contents.write(all.emplace_back().data(), cell, c, round);
        }
        return all;
      };
      std::vector<Cell> whole = dense(1);
      gather(sample.field, whole, root, order);
      EXPECT_TRUE(whole == dense(0));
      scatter(dense(2), sample.field, root, order);
      EXPECT_TRUE(sample.holds(2));
    }
  });
}

TEST(Redistribution, RefusesArraysThatDoNotMatch) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {6, 4}, .ranks = {0, 1}});
    Field<double> u(grid, {});
    Field<double> turned(Grid(comm, {.cells = {4, 6}}), {});
    Field<float> single(grid, {});
    Field<double> pairs(grid, {.components = 2});
    EXPECT_REFUSED(redistribute(u, turned), "the source is 6x4 of float64", "the target is 4x6 of float64");
    EXPECT_REFUSED(Redistribution(u, single, {.name = "cast"}), "Redistribution \"cast\"", "float32");
    EXPECT_REFUSED(redistribute(u, pairs), "with 2 components");
    EXPECT_REFUSED(redistribute(u, turned, {.axes = {1, 1}}), "list each of them once");
    EXPECT_REFUSED(redistribute(u, turned, {.axes = {1, 0, 2}}), "the source has 2 axes");
    EXPECT_REFUSED(redistribute(u, u), "overlap in memory");
    EXPECT_REFUSED(redistribute(AnyField(), AnyField()), "both empty");

    std::vector<double> whole(23);
    std::vector<int> numbers(24);
    EXPECT_REFUSED(gather(u, whole), "has 23 of float64", "needs 24");
    EXPECT_REFUSED(scatter(numbers, u), "24 of int32");
    EXPECT_REFUSED(gather(u, whole, 3), "the root");
    if (comm.size() == 1) return;
    whole.resize(24);
    EXPECT_REFUSED(gather(u, whole, comm.rank()), "the root is 1 on rank 1 but 0 on rank 0");
    EXPECT_REFUSED(redistribute(comm.rank() == 2 ? pairs : u, turned, {.axes = {1, 0}}), "on rank 2");
  });
}

TEST(Redistribution, MovesTheOwnedPointsOfStaggeredFields) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    const Grid rows(comm, {.cells = {5, 4}, .ranks = {0, 1}, .periodic = {true, false}});
    const Grid columns(comm, {.cells = {5, 4}, .ranks = {1, 0}, .periodic = {true, false}});
    Field<std::int64_t> from(rows, {.ghosts = 1, .staggered = true, .owned_face = Side::high});
    Field<std::int64_t> to(columns, {.staggered = true, .owned_face = Side::high});
    from.fill([](const Index& at) { return 10 * at[0] + at[1]; });
    redistribute(from, to);
    for (const Index& at : to.owned()) EXPECT_EQ(to(columns.to_local(at)), 10 * at[0] + at[1]);

    std::vector<std::int64_t> whole(25);
    gather(to, whole);
    for (std::size_t i = 0; comm.rank() == 0 && i < 25; ++i) EXPECT_EQ(whole[i], 10 * (i / 5 + 1) + i % 5);

    Field<std::int64_t> low_faces(columns, {.staggered = true});
    EXPECT_REFUSED(redistribute(from, low_faces), "owning high faces on axis 0, but the target");
  });
}

TEST(Redistribution, CopiesBetweenInterleavedPartsOfOneArray) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const Grid grid(comm, {.cells = {6 * comm.size()}});
    std::vector<int> both(12, -1);
    const FieldView<int> even(grid, std::span(both), {.strides = {2}});
    const FieldView<int> odd(grid, std::span(both).subspan(1), {.strides = {2}});
    for (int i = 0; i < 6; ++i) even(i) = 6 * comm.rank() + i;
    redistribute(even, odd);
    for (int i = 0; i < 6; ++i) EXPECT_EQ(odd(i), 6 * comm.rank() + i);
  });
}

TEST(Redistribution, GuardsAPlanAgainstMisuse) {
  on_ranks({1, 2}, [](const Comm& comm) {
    Field<double> from(Grid(comm, {.cells = {200, 200}, .ranks = {0, 1}}), {});
    Field<double> to(Grid(comm, {.cells = {200, 200}, .ranks = {1, 0}}), {});
    Field<double> padded(to.grid(), {.ghosts = 1});
    EXPECT_REFUSED(Redistribution().run(from, to), "Redistribution");
    Redistribution plan(from, to);
    EXPECT_REFUSED(plan.run(from, padded), "the target is", "the plan was made for");

    from(0, 0) = 5;
    PendingMove pending = plan.start(from, to);
    EXPECT_REFUSED(plan.start(from, to), "still in flight");
    plan = {};
    pending.finish();
    EXPECT_EQ(to(0, 0), comm.rank() == 0 ? 5 : 0);

    plan = Redistribution(from, to);
    static_cast<void>(plan.start(from, to));
    EXPECT_REFUSED(plan.run(from, to), "was dropped");

    plan = Redistribution(from, to);
    pending = plan.start(from, to);
    pending.cancel();
    EXPECT_TRUE(pending.test());
    EXPECT_REFUSED(plan.run(from, to), "cancelled", "make a new plan");
  });
}

}  // namespace
}  // namespace haloport::test
