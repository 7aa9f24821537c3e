// Cutting a transfer into slices: for messages, for short local copies, and for threads.
#pragma once

#include "pack/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace haloport::detail {

/// Offsets count bytes from the starts of the transfer's arrays.
struct Slice {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t bytes = 0;
  bool shorter = false;  ///< whether it is the remainder of the loop that was cut
};

/// Slices are computed on demand, so a slicer does not grow with its transfer. The cuts depend only on the
/// counts, so a sender and a receiver cut alike.
class Slicer {
 public:
  /// Slices of at most `limit` bytes, unless one element is larger, in the order of the transfer's loops.
  Slicer(const Transfer& transfer, std::int64_t limit);
  /// Up to `parts` slices across one loop, which keep all other loops whole.
  Slicer(const Transfer& transfer, std::size_t loop, std::int64_t parts);

  [[nodiscard]] std::int64_t count() const noexcept { return count_; }
  [[nodiscard]] Slice operator[](std::int64_t index) const noexcept {
    return index == 0 ? first_ : later(index);
  }

 protected:
  [[nodiscard]] bool has_shorter() const noexcept { return shorter_steps_ != steps_; }
  /// The loops of a slice.
  [[nodiscard]] Transfer shape(Transfer transfer, bool shorter) const;

 private:
  void cut(const Transfer& transfer, std::int64_t parts);
  [[nodiscard]] Slice later(std::int64_t index) const noexcept;

  Slice first_;
  std::int64_t count_ = 1;
  std::vector<Loop> between_;   // from slice to slice, the innermost first
  std::size_t first_kept_ = 0;  // a slice has one step of each loop before this one
  std::size_t cut_loop_ = 0;
  std::int64_t steps_ = 0;  // of the cut loop, in a slice
  std::int64_t shorter_steps_ = 0;
};

/// A transfer that is ready to run slice by slice. Slices have two shapes at most, and each is compiled once.
template <class Copy>
class SlicedCopy : public Slicer {
 public:
  /// A `Copy` is made of a slice's loops and `more`.
  template <class... More>
  SlicedCopy(const Transfer& transfer, Slicer slicer, const More&... more)
      : Slicer(std::move(slicer)),
        from_array(transfer.from_array),
        to_array(transfer.to_array),
        full_(shape(transfer, false), more...),
        shorter_(has_shorter() ? std::make_unique<Copy>(shape(transfer, true), more...) : nullptr) {}

  /// It takes the addresses of the slice's first elements.
  [[nodiscard]] const Copy& copy_of(const Slice& slice) const noexcept {
    return slice.shorter ? *shorter_ : full_;
  }

  void combine_by(Reduction how) {
    full_.combine_by(how);
    if (shorter_) shorter_->combine_by(how);
  }

  std::size_t from_array;
  std::size_t to_array;

 private:
  Copy full_;
  std::unique_ptr<Copy> shorter_;
};

}  // namespace haloport::detail
