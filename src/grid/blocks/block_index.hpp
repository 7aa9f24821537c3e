// Finding the blocks that meet a box, in a time that grows with the logarithm of their number.
#pragma once

#include "core/function_ref.hpp"
#include "grid/blocks/box_splitter.hpp"

#include <haloport/block_grid.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace haloport::detail {

/// A tree of bounding boxes.
class BlockIndex {
 public:
  explicit BlockIndex(std::vector<Block> blocks);

  [[nodiscard]] std::span<const Block> blocks() const noexcept { return blocks_; }

  /// Calls `visit` with the number of each block that has a cell of `box`, until it returns true.
  void find(int tile, const Box& box, FunctionRef<bool(std::size_t)> visit) const;
  /// The block that has the cells of a splitter's part, whose centres lie at `cell`.
  [[nodiscard]] std::optional<std::size_t> at(BoxSplitter& splitter, const Image& cell) const;

 private:
  // The tile counts as one more axis, after the others.
  using Bounds = std::array<std::int64_t, 2 * (max_axes + 1)>;

  [[nodiscard]] static Bounds bounds_of(int tile, const Box& box);
  void build(std::size_t node, std::span<std::size_t> numbers);
  [[nodiscard]] bool find(std::size_t node, std::span<const std::size_t> numbers, const Bounds& wanted,
                          FunctionRef<bool(std::size_t)> visit) const;

  std::vector<Block> blocks_;
  std::size_t width_;  // of a node: a start and a stop for each axis
  std::vector<std::size_t> leaves_;
  std::vector<std::int64_t> nodes_;  // each before its two halves
};

}  // namespace haloport::detail
