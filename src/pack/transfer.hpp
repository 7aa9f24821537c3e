// A strided block of elements, or a list of them, that moves from one array to another. Plain data.
#pragma once

#include "pack/entry_list.hpp"

#include <haloport/reduction.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace haloport::detail {

/// `count` steps, of `from` bytes in the source and of `to` bytes in the target.
struct Loop {
  std::int64_t count = 1;
  std::int64_t from = 0;
  std::int64_t to = 0;
};

/// What a transfer does besides copying: target = how(target, factor * source).
struct Effect {
  ElementType number{};
  std::complex<double> factor = 1;
  std::optional<Reduction> how{};

  [[nodiscard]] bool copies() const noexcept { return !how && factor == 1.0; }
};

/// A planner's hint for the choice of a kernel.
enum class Traversal {
  in_order,
  past_cache,              ///< for a target so large that little of it would stay in the cache
  transposing,             ///< the source is dense, and the target's fastest loop is another one
  transposing_past_cache,  ///< both
};

/// Arrays are numbered as in the plan. Offsets count bytes from the start of an array.
struct Transfer {
  std::size_t from_array = 0;
  std::size_t to_array = 0;
  std::int64_t element = 1;  ///< bytes
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::vector<Loop> loops{};  ///< the outermost first
  Effect effect{};
  Traversal traversal = Traversal::in_order;
  /// With a list, step i of the last loop lies `list[i]` strides in, instead of i. Only a transfer with a
  /// reduction may list a target twice.
  EntryList from_list{};
  EntryList to_list{};

  [[nodiscard]] bool has_list() const noexcept { return !from_list.empty() || !to_list.empty(); }
  [[nodiscard]] std::int64_t bytes() const noexcept {
    std::int64_t total = element;
    for (const Loop& loop : loops) total *= loop.count;
    return total;
  }
};

std::int64_t total_bytes(std::span<const Transfer> transfers);

/// The fewest loops that visit the same bytes in the same order, the innermost first. The first one counts
/// the bytes that are contiguous at both ends. A loop with a list stays, as the second.
std::vector<Loop> merged_loops(const Transfer& transfer);

/// A sum can reach an element several times, and only a single thread keeps those additions in order.
bool targets_are_distinct(Transfer transfer);

/// Replaces each list that has a constant step by a stride.
Transfer with_lists_as_loops(Transfer transfer);

/// The transfer with its source and its target swapped.
Transfer swapped(Transfer transfer);

/// From the source of `send` to the target of `receive`, with the latter's effect. Their counts are equal.
Transfer joined(const Transfer& send, Transfer receive);

/// A plain copy of the transfer's source to dense bytes at `offset` in `array`, in the order of its loops.
Transfer packed(Transfer transfer, std::size_t array = 0, std::int64_t offset = 0);
/// From such bytes to the transfer's target, with its effect.
Transfer unpacked(const Transfer& transfer, std::size_t array = 0, std::int64_t offset = 0);

}  // namespace haloport::detail
