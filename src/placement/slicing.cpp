#include "placement/slicing.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace haloport::placement {

namespace {

// As `coords_in`, in 32 bits, where division is much faster.
template <class Visit>
void for_each_coord(const Index& ranks, int vertex, const Visit& visit) {
  auto rest = static_cast<std::uint32_t>(vertex);
  for (int axis = ranks.size() - 1; axis > 0; --axis) {
    const auto extent = static_cast<std::uint32_t>(ranks[axis]);
    visit(axis, std::int64_t{rest % extent});
    rest /= extent;
  }
  visit(0, std::int64_t{rest});
}

void select_at(Table<std::int64_t>& keys, int first, int stop, std::span<const int> cuts) {
  if (cuts.empty()) return;
  const std::size_t middle = cuts.size() / 2;
  std::nth_element(keys.begin() + first, keys.begin() + cuts[middle], keys.begin() + stop);
  select_at(keys, first, cuts[middle], cuts.first(middle));
  select_at(keys, cuts[middle], stop, cuts.subspan(middle + 1));
}

// The vertex is stored in the low bits of its sort key.
constexpr int vertex_bits = std::bit_width(unsigned{max_machine_ranks - 1});

template <class Key>
void slice_by(std::span<int> vertices, std::span<const int> cuts, const Key& key_of) {
  if (cuts.empty()) return;
  Table<std::int64_t> keys;
  keys.reserve(vertices.size());
  for (const int vertex : vertices) keys.push_back(key_of(vertex) << vertex_bits | vertex);
  select_at(keys, 0, keys.count(), cuts);
  std::ranges::transform(keys, vertices.begin(),
                         [](std::int64_t key) { return static_cast<int>(key & ((1 << vertex_bits) - 1)); });
}

}  // namespace

Index rotated(const Index& order, int first) {
  Index result = order;
  std::rotate(result.begin(), result.begin() + first, result.end());
  return result;
}

Table<Index> axis_orders(const Index& ranks) {
  Index order(first_numbers(ranks.size()));
  auto* const stop = std::stable_partition(
      order.begin(), order.end(), [&](std::int64_t axis) { return ranks[static_cast<int>(axis)] > 1; });
  Table<Index> orders;
  if (stop - order.begin() <= 3) {
    do {
      orders.push_back(order);
    } while (std::next_permutation(order.begin(), stop));
    return orders;
  }
  while (orders.count() < stop - order.begin()) {
    orders.push_back(order);
    std::rotate(order.begin(), order.begin() + 1, stop);
  }
  return orders;
}

void slice(const Index& ranks, std::span<int> vertices, const Index& order, std::span<const int> cuts) {
  Index worth = ranks;
  std::int64_t stride = 1;
  for (int i = order.size() - 1; i >= 0; --i) {
    const auto axis = static_cast<int>(order[i]);
    worth[axis] = stride;
    stride *= ranks[axis];
  }
  slice_by(vertices, cuts, [&](int vertex) {
    std::int64_t key = 0;
    for_each_coord(ranks, vertex, [&](int axis, std::int64_t at) { key += at * worth[axis]; });
    return key;
  });
}

void slice_rippled(const Index& ranks, std::span<int> vertices, int axis, int along, int period,
                   std::span<const int> cuts) {
  constexpr int height_bits = 62 - 2 * vertex_bits;
  // With the golden ratio in the period, no two crests are equally high, and the highest are evenly spread.
  const auto turn = static_cast<std::uint32_t>(0x1p32 / (period + std::numbers::phi - 1));
  slice_by(vertices, cuts, [&](int vertex) {
    std::int64_t key = 0;
    for_each_coord(ranks, vertex, [&](int which, std::int64_t at) {
      const std::uint32_t phase = static_cast<std::uint32_t>(at) * turn;
      if (which == axis) key += at << height_bits;
      if (which == along) key += std::min(phase, ~phase) >> (31 - height_bits);
    });
    return key;
  });
}

Index cheapest_cuts(const Pattern& pattern, std::span<const int> vertices) {
  Index low = pattern.ranks;
  Index high = Index::filled(pattern.axes(), 0);
  for (const int vertex : vertices) {
    for_each_coord(pattern.ranks, vertex, [&](int axis, std::int64_t at) {
      low[axis] = std::min(low[axis], at);
      high[axis] = std::max(high[axis], at);
    });
  }
  // The bytes across a cut through the middle of the bounding box, for each vertex in it.
  const auto price = [&](std::int64_t entry) {
    const auto axis = static_cast<int>(entry);
    const std::int64_t extent = high[axis] - low[axis] + 1;
    if (extent == 1) return std::numeric_limits<double>::infinity();
    if (pattern.traffic == Traffic::transpose) return pattern.weight[axis] * static_cast<double>(extent);
    const int faces = pattern.periodic[axis] && extent == pattern.ranks[axis] ? 2 : 1;
    return pattern.weight[axis] * faces / static_cast<double>(extent);
  };
  Index order;
  for (int axis = 0; axis < pattern.axes(); ++axis) order.push_back(axis);
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return std::pair(price(axis), axis); });
  return order;
}

}  // namespace haloport::placement
