// How the indices of one axis are distributed over the ranks along it. Nothing here communicates.
#pragma once

#include "grid/decomposition.hpp"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

/// Indices in ascending, disjoint intervals.
using Selection = std::vector<Interval>;

/// Block-cyclic, or one block of any size for each rank. A rank is named by its coordinate, and numbers its
/// own indices from 0 in ascending order.
class AxisDistribution {
 public:
  /// All on one rank.
  explicit AxisDistribution(std::int64_t extent) : AxisDistribution(extent, extent, 1, 0) {}
  /// Block-cyclic, with block 0 on rank `first`.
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

  // The next four are for block-cyclic distributions only.

  [[nodiscard]] std::int64_t block() const noexcept { return block_; }
  /// The largest count of any rank.
  [[nodiscard]] std::int64_t most() const { return count(first_); }
  /// The global index of a local number. A number beyond the rank's count gives an index beyond the extent.
  [[nodiscard]] std::int64_t global(std::int64_t coord, std::int64_t local) const;
  /// The indices whose local number, on whichever rank, lies in `window`.
  [[nodiscard]] Selection select(Interval window) const;

  /// Appends this distribution to `words`, for sending to another rank.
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

/// The part length that splits `total` into the fewest, about equal parts of at most `most`.
constexpr std::int64_t even_share(std::int64_t total, std::int64_t most) {
  const std::int64_t parts = (total + most - 1) / most;
  return parts > 0 ? (total + parts - 1) / parts : 1;
}

/// The number of indices.
std::int64_t length_of(const Selection& selection);

}  // namespace haloport::detail
