// Redistributions in which a field lives on blocks. They go by tile and index, so both sides of a seam keep
// their values.
#pragma once

#include "redistribution/agree_on_distribution.hpp"
#include "redistribution/move_plan.hpp"

#include <optional>
#include <string>
#include <vector>

namespace haloport::detail {

/// One side of a pair. A field on blocks has the arrays from `array` on.
struct NumberedArray {
  const std::optional<LocalDescription>& own;
  std::size_t array = 0;
};

/// Does nothing, and returns false, unless some rank has one of the two on blocks. `backwards` may be null.
/// Collective.
bool add_between_blocks(const Comm& comm, const NumberedArray& from, const NumberedArray& to,
                        const std::string& call, ListedMoves& forwards, ListedMoves* backwards);

}  // namespace haloport::detail
