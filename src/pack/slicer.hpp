// Cutting a transfer into slices: for messages, for short local copies, and for threads.
#pragma once

#include "pack/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace haloport::detail {

/// Offsets count bytes from the starts of the transfer's arrays.
struct Slice {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t bytes = 0;
  std::size_t shape = 0;  ///< slices of one shape differ only in their offsets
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
  /// The remainder of the loop that was cut has a shape of its own, and so has each part of a list.
  [[nodiscard]] std::size_t shapes() const noexcept {
    return cuts_list_ ? static_cast<std::size_t>(between_.front().count) : shorter_steps_ != steps_ ? 2 : 1;
  }
  /// The loops of a slice.
  [[nodiscard]] Transfer shape(Transfer transfer, std::size_t number) const;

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
  bool cuts_list_ = false;
};

/// A transfer that is ready to run slice by slice. Each shape of its slices is compiled once.
template <class Copy>
class SlicedCopy : public Slicer {
 public:
  /// A `Copy` is made of a slice's loops and `more`.
  template <class... More>
  SlicedCopy(const Transfer& transfer, Slicer slicer, const More&... more)
      : Slicer(std::move(slicer)),
        from_array(transfer.from_array),
        to_array(transfer.to_array),
        first_shape_(shape(transfer, 0), more...) {
    other_shapes_.reserve(shapes() - 1);
    for (std::size_t number = 1; number < shapes(); ++number)
      other_shapes_.emplace_back(shape(transfer, number), more...);
  }

  /// It takes the addresses of the slice's first elements.
  [[nodiscard]] const Copy& copy_of(const Slice& slice) const noexcept {
    return slice.shape == 0 ? first_shape_ : other_shapes_[slice.shape - 1];
  }

  void combine_by(Reduction how) {
    first_shape_.combine_by(how);
    for (Copy& copy : other_shapes_) copy.combine_by(how);
  }

  std::size_t from_array;
  std::size_t to_array;

 private:
  Copy first_shape_;
  std::vector<Copy> other_shapes_;
};

}  // namespace haloport::detail
