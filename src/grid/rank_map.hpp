// The mapping between ranks and their coordinates in a process grid. Nothing here communicates.
#pragma once

#include "core/hash.hpp"

#include <haloport/per_axis.hpp>

#include <vector>

namespace haloport::detail {

class RankMap {
 public:
  RankMap() = default;
  RankMap(const Index& ranks, const PerAxis<bool>& periodic, Order numbering = Order::row_major)
      : ranks_(ranks), periodic_(periodic), numbering_(numbering) {}

  /// Puts `rank_in_slot[s]` where rank s was. Of the `size` ranks, those not listed are outside the grid.
  void renumber(std::vector<int> rank_in_slot, int size);

  [[nodiscard]] int axes() const noexcept { return ranks_.size(); }
  [[nodiscard]] const Index& ranks() const noexcept { return ranks_; }
  [[nodiscard]] const PerAxis<bool>& periodic() const noexcept { return periodic_; }
  [[nodiscard]] Order numbering() const noexcept { return numbering_; }
  /// The axes from the slowest in the rank numbers to the fastest.
  [[nodiscard]] int axis_at(int depth) const noexcept {
    return numbering_ == Order::row_major ? depth : axes() - 1 - depth;
  }

  /// Empty for a rank outside the grid.
  [[nodiscard]] Index coords(int rank) const;
  /// Wraps on periodic axes, and gives `no_rank` beyond a wall.
  [[nodiscard]] int rank_at(const Index& coords) const;
  /// Equal for maps of one shape that put every rank in the same place.
  [[nodiscard]] std::uint64_t fingerprint() const {
    return hash_of_values(rank_in_slot_) + static_cast<std::uint64_t>(numbering_);
  }

 private:
  Index ranks_;
  PerAxis<bool> periodic_;
  Order numbering_ = Order::row_major;
  std::vector<int> rank_in_slot_;  // both empty while ranks are in order
  std::vector<int> slot_of_rank_;
};

}  // namespace haloport::detail
