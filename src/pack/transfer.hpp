// A strided block of elements on its way from one place to another.
#pragma once

#include <haloport/reduction.hpp>

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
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

/// Offsets count bytes from the start of a field's storage, or of a buffer.
struct Transfer {
  std::size_t array = 0;
  std::int64_t element = 1;  ///< bytes
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::vector<Loop> loops{};  ///< the outermost first
  Effect effect{};

  [[nodiscard]] std::int64_t bytes() const noexcept {
    std::int64_t total = element;
    for (const Loop& loop : loops) total *= loop.count;
    return total;
  }
};

}  // namespace haloport::detail
