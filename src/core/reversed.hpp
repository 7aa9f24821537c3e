#pragma once

#include <iterator>
#include <span>

namespace haloport::detail {

/// For a range-based `for` from back to front. Clang 14 cannot compile libstdc++'s std::views::reverse.
template <class T>
struct Reversed {
  std::span<T> items;

  [[nodiscard]] auto begin() const { return items.rbegin(); }
  [[nodiscard]] auto end() const { return items.rend(); }
};

template <class Range>
auto reversed(Range&& range) {
  return Reversed<std::remove_reference_t<decltype(*std::data(range))>>{range};
}

}  // namespace haloport::detail
