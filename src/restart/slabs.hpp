// Cutting a dataset into slabs, each contiguous in the file, and dealing them to ranks. Plain data.
#pragma once

#include "exchange/plan_memory.hpp"
#include "redistribution/distribution.hpp"
#include "redistribution/transfers_by_rank.hpp"
#include "restart/store.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace haloport::detail {

enum class IoDirection { write, read };

/// A rank's own cells lie in the file as many short runs, which file systems are slow to take. So in each
/// round the ranks exchange cells until each has one slab, which it moves with one call.
class SlabPlan {
 public:
  struct Part {
    Slab slab;
    std::uint64_t offset = 0;  ///< bytes from the start of the dataset
    std::size_t bytes = 0;
  };

  /// `io_ranks` are those that have the file open.
  SlabPlan(Distribution field, std::span<const int> io_ranks, int rank);

  [[nodiscard]] std::int64_t rounds() const noexcept { return rounds_; }
  /// This rank's slab in a round, if it has one.
  [[nodiscard]] std::optional<Part> part(std::int64_t round) const;
  /// The bytes of this rank's largest slab, at least.
  [[nodiscard]] std::size_t work_space() const;
  /// From the field's storage to the round's slabs for a write, and back for a read.
  [[nodiscard]] ExchangePlan plan(std::int64_t round, IoDirection direction, const PlanMemory& memory) const;

 private:
  [[nodiscard]] std::int64_t extent(std::size_t axis) const { return field_.axes[axis].indices.extent(); }
  [[nodiscard]] std::vector<Selection> box_of(std::int64_t slab) const;
  [[nodiscard]] std::int64_t offset_of(std::span<const Selection> box) const;

  Distribution field_;
  Distribution file_;  // all of the dataset, dense and row-major
  int rank_;
  std::size_t axis_ = 0;     // a slab has one index of each axis before this one, and all of those after it
  std::int64_t layers_ = 1;  // its indices along `axis_`
  std::int64_t slabs_ = 1;   // in all
  std::int64_t rounds_ = 1;  // the rank `holders_[i]` has the slabs from `i * rounds_` on
  std::vector<int> holders_;
};

}  // namespace haloport::detail
