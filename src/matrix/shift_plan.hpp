// The plan of a shift in place. Nothing here communicates.
#pragma once

#include "exchange/plan.hpp"
#include "redistribution/distribution.hpp"

#include <cstddef>
#include <cstdint>

namespace haloport::detail {

/// The most that a shift sets aside, unless what wraps round of a single row or column is more.
inline constexpr std::int64_t shift_stash_bytes = std::int64_t{1} << 20;

/// `distance` is from 0 to the extent of `axis`, less 1. The plan's array is the matrix, and its one scratch
/// array is the stash.
ExchangePlan plan_shift(const Distribution& matrix, std::size_t axis, std::int64_t distance);

}  // namespace haloport::detail
