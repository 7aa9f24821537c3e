/// \file
/// What reductions work on, and what some collectives return.
#pragma once

#include <haloport/data.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace haloport {

/// How two values combine.
enum class Reduction { sum, min, max };

namespace detail {

// A number, with or without a location.
struct Operand {
  ElementType number;
  bool located = false;
};

template <class T>
inline constexpr Operand operand{element_type<T>};
template <>
inline constexpr Operand operand<bool>{element_type<unsigned char>};
template <class T>
inline constexpr Operand operand<Located<T>>{element_type<T>, true};

struct PendingSumState;

}  // namespace detail

/// A real number, or one with its location.
template <class T>
concept Comparable = Real<T> ||(Element<T>&& detail::operand<T>.located);

/// The pieces of all ranks, one after another.
template <class T>
struct Gathered {
  std::vector<T> values;
  /// Where each rank's piece starts, and then the total.
  std::vector<std::int64_t> offsets;

  /// A rank's piece.
  [[nodiscard]] std::span<const T> piece(int rank) const {
    const auto index = static_cast<std::size_t>(rank);
    return {values.data() + offsets.at(index), values.data() + offsets.at(index + 1)};
  }
};

/// A sum in flight, to be finished or cancelled. Destroying it never waits. If it was neither, and no
/// exception is unwinding, the next collective call on its `Comm` is refused.
class [[nodiscard]] HALOPORT_API PendingSum {
 public:
  /// Nothing in flight.
  PendingSum() noexcept;
  PendingSum(PendingSum&& other) noexcept;
  PendingSum& operator=(PendingSum&& other) noexcept;
  ~PendingSum();

  /// Writes the result if it is there, without waiting, and tells whether it is written.
  [[nodiscard]] bool test();
  /// Waits until the result is written. Does nothing if it is.
  void finish();
  /// Gives the result up without waiting, and leaves the data alone. Does nothing if it is written.
  void cancel() noexcept;

 private:
  friend struct detail::Access;
  std::unique_ptr<detail::PendingSumState> state_;
};

}  // namespace haloport
