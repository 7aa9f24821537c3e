// Memory that grows on demand, and shrinks again when it has long been too large.
#pragma once

#include "core/memory.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace haloport::detail {

/// Tells when a capacity has been used to less than a quarter in several rounds in a row.
class Underuse {
 public:
  bool ends_round(bool under_a_quarter) noexcept {
    rounds_ = under_a_quarter && rounds_ < patience ? rounds_ + 1 : 0;
    return rounds_ == patience;
  }

 private:
  static constexpr int patience = 8;
  int rounds_ = 0;
};

class ElasticBuffer {
 public:
  /// Of what it held before, only the first `kept` elements stay.
  template <class T = std::byte>
  std::span<T> room(std::size_t count, std::size_t kept = 0) {
    most_used_ = std::max(most_used_, count * sizeof(T));
    if (count * sizeof(T) > capacity_) grow(count * sizeof(T), kept * sizeof(T));
    return {reinterpret_cast<T*>(memory_.get()), count};
  }

  /// Ends a round of use, after which nothing in it is needed.
  void end_round() noexcept {
    if (underuse_.ends_round(4 * (least + std::exchange(most_used_, 0)) < capacity_)) *this = {};
  }

  [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

 private:
  static constexpr std::size_t least = 4096;  // so that a count of a few particles can vary freely

  void grow(std::size_t bytes, std::size_t kept) {
    Bytes old = std::move(memory_);
    if (kept == 0) old = {};
    capacity_ = 0;
    memory_ = allocate_bytes(least + bytes + bytes / 4, cache_line, "particles that move");
    capacity_ = least + bytes + bytes / 4;
    std::copy_n(old.get(), kept, memory_.get());
  }

  Bytes memory_;
  std::size_t capacity_ = 0;
  std::size_t most_used_ = 0;
  Underuse underuse_;
};

}  // namespace haloport::detail
