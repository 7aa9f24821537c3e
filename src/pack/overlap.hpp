// Whether two strided blocks share a byte.
#pragma once

#include <cstdint>
#include <span>

namespace haloport::detail {

/// `count` steps of `stride` bytes. A block's contiguous bytes are a level too, with the stride 1.
struct Level {
  std::int64_t stride = 0;
  std::int64_t count = 0;
};

/// The first element of `b` lies `distance` bytes after that of `a`. Each has at most 16 levels. It is exact,
/// except that it says true where the strides are so entangled that finding out would take long.
bool may_overlap(std::span<const Level> a, std::span<const Level> b, std::int64_t distance) noexcept;

}  // namespace haloport::detail
