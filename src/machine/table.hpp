#pragma once

#include "core/divided_up.hpp"

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace haloport::topology {

/// A vector with signed indices, since ranks and nodes are `int`s and most tables hold indices of others.
template <class T>
class Table : public std::vector<T> {
 public:
  Table() = default;
  explicit Table(std::int64_t size, const T& value = {})
      : std::vector<T>(static_cast<std::size_t>(size), value) {}

  T& operator[](std::int64_t index) { return this->data()[index]; }
  const T& operator[](std::int64_t index) const { return this->data()[index]; }
  [[nodiscard]] int count() const noexcept { return static_cast<int>(this->size()); }
};

/// 0, 1, ... `count` - 1.
inline Table<int> first_numbers(std::int64_t count) {
  Table<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

using detail::divided_up;

}  // namespace haloport::topology
