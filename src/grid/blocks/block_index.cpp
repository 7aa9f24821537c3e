#include "grid/blocks/block_index.hpp"

#include <algorithm>
#include <numeric>

namespace haloport::detail {

BlockIndex::BlockIndex(std::vector<Block> blocks)
    : blocks_(std::move(blocks)),
      width_(blocks_.empty() ? 0 : 2 * static_cast<std::size_t>(blocks_.front().box.axes() + 1)),
      leaves_(blocks_.size()),
      nodes_(2 * blocks_.size() * width_) {
  std::iota(leaves_.begin(), leaves_.end(), 0);
  if (!blocks_.empty()) build(0, leaves_);
}

auto BlockIndex::bounds_of(int tile, const Box& box) -> Bounds {
  Bounds bounds{};
  std::size_t next = 0;
  for (int axis = 0; axis <= box.axes(); ++axis) {
    bounds[next++] = axis < box.axes() ? box.start[axis] : tile;
    bounds[next++] = axis < box.axes() ? box.stop[axis] : tile + 1;
  }
  return bounds;
}

// A node parts the tiles if it has several, and else its blocks along the axis on which they start furthest
// apart.
void BlockIndex::build(std::size_t node, std::span<std::size_t> numbers) {
  std::int64_t* const bounds = &nodes_[node * width_];
  if (numbers.size() == 1) {
    std::copy_n(bounds_of(blocks_[numbers[0]].tile, blocks_[numbers[0]].box).begin(), width_, bounds);
    return;
  }
  const int axes = blocks_.front().box.axes();
  const auto start_along = [&](int axis) {
    return [this, axis, axes](std::size_t number) {
      return axis == axes ? blocks_[number].tile : blocks_[number].box.start[axis];
    };
  };
  int widest = axes;
  for (std::int64_t axis = axes, most = 0; axis >= 0 && (widest < axes || most == 0); --axis) {
    const auto start_of = start_along(static_cast<int>(axis));
    const auto [low, high] = std::ranges::minmax(numbers, {}, start_of);
    if (start_of(high) - start_of(low) <= most) continue;
    most = start_of(high) - start_of(low);
    widest = static_cast<int>(axis);
  }
  const std::size_t half = numbers.size() / 2;
  std::ranges::nth_element(numbers, numbers.begin() + static_cast<std::ptrdiff_t>(half), {},
                           start_along(widest));
  build(node + 1, numbers.first(half));
  build(node + 2 * half, numbers.subspan(half));
  const std::int64_t* const first = bounds + width_;
  const std::int64_t* const second = bounds + 2 * half * width_;
  for (std::size_t i = 0; i < width_; ++i)
    bounds[i] = i % 2 == 0 ? std::min(first[i], second[i]) : std::max(first[i], second[i]);
}

bool BlockIndex::find(std::size_t node, std::span<const std::size_t> numbers, const Bounds& wanted,
                      FunctionRef<bool(std::size_t)> visit) const {
  const std::int64_t* const bounds = &nodes_[node * width_];
  for (std::size_t i = 0; i < width_; i += 2) {
    if (wanted[i + 1] <= bounds[i] || bounds[i + 1] <= wanted[i]) return false;
  }
  if (numbers.size() == 1) return visit(numbers[0]);
  const std::size_t half = numbers.size() / 2;
  return find(node + 1, numbers.first(half), wanted, visit) ||
         find(node + 2 * half, numbers.subspan(half), wanted, visit);
}

void BlockIndex::find(int tile, const Box& box, FunctionRef<bool(std::size_t)> visit) const {
  if (!blocks_.empty()) static_cast<void>(find(0, leaves_, bounds_of(tile, box), visit));
}

std::optional<std::size_t> BlockIndex::at(BoxSplitter& splitter, const Image& cell) const {
  std::optional<std::size_t> found;
  const auto take_if_inside = [&](std::size_t number) {
    const Box& box = blocks_[number].box;
    for (int axis = 0; axis < box.axes(); ++axis) {
      if (!splitter.within(cell.at[static_cast<std::size_t>(axis)], 2 * box.start[axis], 2 * box.stop[axis]))
        return false;
    }
    found = number;
    return true;
  };
  // The first point's block comes first, since others would split the part for nothing. Without one, the part
  // has to shrink until it meets no block.
  for (const bool whole : {false, true}) {
    Box cells;
    for (const Position& along : std::span(cell.at).first(static_cast<std::size_t>(splitter.axes()))) {
      const auto [low, high] =
          std::minmax({splitter.first(along), whole ? splitter.last(along) : splitter.first(along)});
      cells.start.push_back(low >> 1);
      cells.stop.push_back((high >> 1) + 1);
    }
    find(cell.tile, cells, take_if_inside);
    if (found) break;
  }
  return found;
}

}  // namespace haloport::detail
