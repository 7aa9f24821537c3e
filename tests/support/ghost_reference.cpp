#include "support/ghost_reference.hpp"

#include "support/random.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <optional>

namespace haloport::test {

namespace {

Index random_ranks(Random& random, int axes, int ranks) {
  Index result = Index::filled(axes, 1);
  for (int factor = 2; ranks > 1;) {
    if (ranks % factor != 0) {
      ++factor;
      continue;
    }
    result[static_cast<int>(random.between(0, axes - 1))] *= factor;
    ranks /= factor;
  }
  return result;
}

std::vector<std::int64_t> random_cuts(Random& random, std::int64_t cells, std::int64_t ranks) {
  std::vector<std::int64_t> cuts{0, cells};
  for (std::int64_t i = 1; i < ranks; ++i) cuts.push_back(random.between(0, cells));
  std::sort(cuts.begin(), cuts.end());
  return cuts;
}

FieldCase random_field(Random& random, int axes, std::int64_t widest) {
  FieldCase field{.element = random.pick<std::size_t>({1, 2, 4, 4, 8, 8, 8, 12, 16, 40}),
                  .spec = {},
                  .padded = random.one_in(3)};
  const bool symmetric = random.one_in(2);
  for (int axis = 0; axis < axes; ++axis) {
    field.spec.ghosts.low.push_back(random.between(0, widest));
    field.spec.ghosts.high.push_back(symmetric ? field.spec.ghosts.low[axis] : random.between(0, widest));
  }
  field.spec.components = random.pick({1, 1, 1, 2, 3});
  field.spec.order = random.pick({Order::row_major, Order::column_major});
  field.spec.component_order =
      random.pick({ComponentOrder::innermost, ComponentOrder::outermost, ComponentOrder::middle});
  return field;
}

// The cell that a global index stands for; nothing beyond a wall.
std::optional<Index> cell_behind(const GridSpec& grid, Index at) {
  for (int axis = 0; axis < at.size(); ++axis) {
    const std::int64_t cells = grid.cells[axis];
    if (!grid.periodic[axis] && (at[axis] < 0 || at[axis] >= cells)) return std::nullopt;
    at[axis] = (at[axis] % cells + cells) % cells;
  }
  return at;
}

}  // namespace

HaloCase random_halo_case(std::uint64_t seed, int ranks, std::int64_t cells) {
  Random random(seed);
  const int axes = random.pick({1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6, 8});
  const auto side = std::max<std::int64_t>(std::llround(std::pow(cells, 1.0 / axes)), 2);
  HaloCase problem;
  problem.stencil = random.one_in(3) ? Stencil::star : Stencil::box;
  problem.grid.ranks = random_ranks(random, axes, ranks);
  std::vector<std::vector<std::int64_t>> cuts(static_cast<std::size_t>(axes));
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t parts = problem.grid.ranks[axis];
    const std::int64_t most = random.one_in(3) ? 2 : std::max<std::int64_t>(side * 2 / 3, 1);
    problem.grid.cells.push_back(random.between(random.one_in(4) ? 1 : parts, most * parts));
    problem.grid.periodic.push_back(!random.one_in(3));
    if (random.one_in(4))
      cuts[static_cast<std::size_t>(axis)] = random_cuts(random, problem.grid.cells[axis], parts);
  }
  problem.grid.cuts = cuts;
  const std::int64_t widest = std::clamp<std::int64_t>(side / 3, 1, 7);
  for (int left = random.pick({1, 1, 2, 3}); left > 0; --left)
    problem.fields.push_back(random_field(random, axes, widest));
  return problem;
}

std::string describe(const HaloCase& problem) {
  std::string text = "cells " + to_string(problem.grid.cells) + ", ranks " + to_string(problem.grid.ranks) +
                     ", periodic " + to_string(problem.grid.periodic) +
                     (problem.stencil == Stencil::star ? ", star" : ", box");
  for (const FieldCase& field : problem.fields) {
    text += "; ghosts " + to_string(field.spec.ghosts.low) + " " + to_string(field.spec.ghosts.high);
  }
  return text;
}

TestLayout::TestLayout(FieldSpec& spec, const Box& cells, bool padded, std::uint64_t seed) : stored(cells) {
  std::vector<std::int64_t> extents;
  for (int axis = 0; axis < cells.axes(); ++axis) {
    stored.start[axis] -= spec.ghosts.low[axis];
    stored.stop[axis] += spec.ghosts.high[axis] + (spec.staggered[axis] ? 1 : 0);
    extents.push_back(stored.extent(axis));
  }
  extents.push_back(spec.components);

  std::vector<std::size_t> fastest_first(extents.size() - 1);
  std::iota(fastest_first.begin(), fastest_first.end(), 0);
  if (spec.order == Order::row_major) std::reverse(fastest_first.begin(), fastest_first.end());
  const bool innermost = spec.component_order == ComponentOrder::innermost;
  const int slower_axes = spec.component_order == ComponentOrder::middle ? 1 : 0;
  fastest_first.insert(innermost ? fastest_first.begin() : fastest_first.end() - slower_axes,
                       extents.size() - 1);

  Random random(seed);
  if (padded && random.one_in(2)) random.shuffle(fastest_first);
  strides.resize(extents.size());
  for (const std::size_t axis : fastest_first) {
    strides[axis] = static_cast<std::int64_t>(size) + (padded && random.one_in(3) ? random.between(1, 3) : 0);
    size = static_cast<std::size_t>(strides[axis] * extents[axis]);
  }
  if (padded) {
    spec.strides = std::span(strides).first(strides.size() - 1);
    spec.component_stride = strides.back();
  }
}

std::size_t TestLayout::offset(const Index& at, std::int64_t component) const {
  std::int64_t sum = component * strides.back();
  for (int axis = 0; axis < at.size(); ++axis)
    sum += (at[axis] - stored.start[axis]) * strides[static_cast<std::size_t>(axis)];
  return static_cast<std::size_t>(sum);
}

TestArray::TestArray(const HaloCase& problem, std::size_t field, const Box& owned, std::uint64_t seed)
    : spec(problem.fields[field].spec),
      element(problem.fields[field].element),
      problem_(&problem),
      field_(field),
      owned_(owned),
      seed_(seed),
      layout_(spec, owned, problem.fields[field].padded, seed) {
  bytes.resize(layout_.size * element);
  bytes = image(0);
}

std::vector<std::byte> TestArray::image(int owned_round, Filled ghosts, int ghost_round) const {
  std::vector<std::byte> storage(bytes.size());
  std::uint64_t sentinel = mix(seed_);
  for (std::byte& byte : storage)
    byte = static_cast<std::byte>((sentinel = sentinel * 2862933555777941757U + 1) >> 56);
  paint(storage, owned_round, ghosts, ghost_round);
  return storage;
}

void TestArray::write_owned(int round) { paint(bytes, round, Filled::none, 0); }

void TestArray::paint(std::vector<std::byte>& storage, int owned_round, Filled ghosts,
                      int ghost_round) const {
  if (owned_.empty()) return;
  const bool poisoned = std::getenv("HALOPORT_POISON") != nullptr;
  for (const Index& at : ghosts == Filled::none ? owned_ : layout_.stored) {
    int ghost_axes = 0;
    for (int axis = 0; axis < at.size(); ++axis) {
      ghost_axes += at[axis] < owned_.start[axis] || at[axis] >= owned_.stop[axis] ? 1 : 0;
    }
    const std::optional<Index> cell = cell_behind(problem_->grid, at);
    if (!cell || (ghost_axes > 1 && problem_->stencil == Stencil::star)) continue;
    const bool awaited = ghosts == Filled::from_own_cells && !owned_.contains(*cell);
    if (awaited && !poisoned) continue;

    std::uint64_t value =
        field_ * 1000 + static_cast<std::uint64_t>(ghost_axes > 0 ? ghost_round : owned_round);
    for (const std::int64_t index : *cell) value = value * 1000003 + static_cast<std::uint64_t>(index);
    for (std::int64_t component = 0; component < spec.components; ++component) {
      std::byte* const first = &storage[layout_.offset(at, component) * element];
      for (std::size_t i = 0; i < element; ++i) {
        if (i % 8 == 0) value = mix(value);
        first[i] = awaited ? std::byte{0xFF} : static_cast<std::byte>(value >> (i % 8 * 8));
      }
    }
  }
}

testing::AssertionResult TestArray::holds(int owned_round, Filled ghosts, int ghost_round) const {
  const std::vector<std::byte> expected = image(owned_round, ghosts, ghost_round);
  const auto wrong = std::mismatch(bytes.begin(), bytes.end(), expected.begin()).first;
  if (wrong == bytes.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "field " << field_ << " on " << to_string(owned_)
                                     << " is wrong at element "
                                     << static_cast<std::size_t>(wrong - bytes.begin()) / element;
}

testing::AssertionResult splits_rightly(const HaloCase& problem, const Box& owned, const LocalBox& interior,
                                        std::span<const LocalBox> rims) {
  const auto reaches_out = [&](const Index& at, int axis, std::int64_t low, std::int64_t high) {
    Index near = at;
    for (near[axis] = at[axis] - low; near[axis] <= at[axis] + high; ++near[axis]) {
      const std::optional<Index> cell = cell_behind(problem.grid, near);
      if (cell && !owned.contains(*cell)) return true;
    }
    return false;
  };
  std::int64_t volume = interior.volume();
  for (const LocalBox& rim : rims) volume += rim.volume();
  if (volume != owned.volume())
    return testing::AssertionFailure() << "the boxes hold " << volume << " cells of " << to_string(owned);

  for (const Index& at : owned) {
    LocalIndex local;
    bool waits = false;
    for (int axis = 0; axis < at.size(); ++axis) {
      local.push_back(at[axis] - owned.start[axis]);
      for (const FieldCase& field : problem.fields) {
        waits = waits || reaches_out(at, axis, field.spec.ghosts.low[axis], field.spec.ghosts.high[axis]);
      }
    }
    const auto in_rims =
        std::count_if(rims.begin(), rims.end(), [&](const LocalBox& rim) { return rim.contains(local); });
    if (interior.contains(local) == waits || in_rims != (waits ? 1 : 0)) {
      return testing::AssertionFailure()
             << "cell " << to_string(at) << " of " << to_string(owned) << " is in the wrong box";
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace haloport::test
