// How the indices of one axis are dealt to the ranks along it. Plain data: nothing here communicates.
#pragma once

#include "grid/decomposition.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

/// Indices in ascending, disjoint intervals.
using Selection = std::vector<Interval>;

/// Blocks that go round the ranks, or one block for each rank. A rank is named by its coordinate, and numbers
/// its own indices from 0 in ascending order.
class AxisDistribution {
 public:
  /// All on one rank.
  explicit AxisDistribution(std::int64_t extent) : AxisDistribution(extent, extent, 1, 0) {}
  /// Round the ranks, beginning with `first`.
  AxisDistribution(std::int64_t extent, std::int64_t block, std::int64_t ranks, std::int64_t first);
  /// Each rank's first index, and then the extent.
  explicit AxisDistribution(std::vector<std::int64_t> cuts);

  [[nodiscard]] std::int64_t extent() const noexcept { return extent_; }
  [[nodiscard]] std::int64_t ranks() const noexcept { return ranks_; }

  [[nodiscard]] std::int64_t owner(std::int64_t index) const;
  /// One past the last index of the block that holds `index`.
  [[nodiscard]] std::int64_t block_end(std::int64_t index) const;
  /// How many indices below `index` a rank has: the local number of `index`, if it is the owner.
  [[nodiscard]] std::int64_t before(std::int64_t coord, std::int64_t index) const;
  [[nodiscard]] std::int64_t count(std::int64_t coord) const { return before(coord, extent_); }
  [[nodiscard]] std::int64_t count(std::int64_t coord, const Selection& selection) const;

  /// From any index up to its `regular_end`, owners and local steps repeat with this period.
  [[nodiscard]] std::int64_t period() const noexcept { return wraps_ ? block_ * ranks_ : 1; }
  [[nodiscard]] std::int64_t regular_end(std::int64_t index) const {
    return wraps_ ? extent_ : block_end(index);
  }

  // The next four are for blocks that go round.

  [[nodiscard]] std::int64_t block() const noexcept { return block_; }
  /// The count of the rank that has most.
  [[nodiscard]] std::int64_t most() const { return count(first_); }
  /// The index with a local number. Past the rank's last, it lies past the extent.
  [[nodiscard]] std::int64_t global(std::int64_t coord, std::int64_t local) const;
  /// The indices whose local number, on whichever rank, lies in `window`.
  [[nodiscard]] Selection select(Interval window) const;

  /// For sending to a rank that lacks it.
  void write(std::vector<std::int64_t>& words) const;
  /// Takes what `write` wrote from the front of `words`.
  static AxisDistribution read(std::span<const std::int64_t>& words);

  friend std::string to_string(const AxisDistribution& indices);

 private:
  [[nodiscard]] std::int64_t turn(std::int64_t coord) const { return (coord - first_ + ranks_) % ranks_; }

  std::int64_t extent_;
  std::int64_t ranks_;
  std::int64_t block_ = 0;
  std::int64_t first_ = 0;
  bool wraps_ = false;  // whether a rank has several blocks
  std::vector<std::int64_t> cuts_;
};

/// The length of the fewest parts of at most `most` that cover `total`, if all are to be about equal.
constexpr std::int64_t even_share(std::int64_t total, std::int64_t most) {
  const std::int64_t parts = (total + most - 1) / most;
  return parts > 0 ? (total + parts - 1) / parts : 1;
}

/// The number of indices.
std::int64_t length_of(const Selection& selection);

}  // namespace haloport::detail
