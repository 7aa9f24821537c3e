// The plan of a shift in place. Nothing here communicates.
#pragma once

#include "redistribution/distribution.hpp"
#include "redistribution/stream.hpp"

#include <cstddef>
#include <cstdint>

namespace haloport::detail {

/// The most that a shift sets aside, unless what wraps round of a single row or column is more.
inline constexpr std::int64_t shift_stash_bytes = std::int64_t{1} << 20;

struct ShiftPlan {
  /// `distance` is from 0 to the extent of `axis`, less 1.
  ShiftPlan(const Distribution& matrix, std::size_t axis, std::int64_t distance);

  static StreamArrays arrays(std::byte* matrix, std::byte* stash);

  std::int64_t by;
  StreamPlan stream;
  std::size_t stash_bytes = 0;
};

}  // namespace haloport::detail
