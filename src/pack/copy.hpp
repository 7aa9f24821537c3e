// A transfer made ready to run.
#pragma once

#include "pack/kernels.hpp"
#include "pack/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace haloport::detail {

/// Its loops are merged as far as they go, and a kernel is chosen for the inner ones. A cell that is added to
/// several times gets its terms in the order of the transfer's loops.
class Copy {
 public:
  explicit Copy(const Transfer& transfer);

  [[nodiscard]] std::size_t array() const noexcept { return array_; }

  /// The cells read and the cells written must not overlap.
  void operator()(const std::byte* source, std::byte* target) const noexcept {
    if (simple_) {
      kernel_(inner_, source + from_, target + to_);
    } else {
      run_large(source, target);
    }
  }

  /// Its bytes, and a cache line more for each contiguous run.
  [[nodiscard]] std::int64_t cost() const noexcept;

  /// For a copy that combines: from now on in this way.
  void combine_by(Reduction how);

 private:
  struct Unsliced {};
  Copy(const Transfer& transfer, Unsliced);

  void run_large(const std::byte* source, std::byte* target) const noexcept;
  void run_outer(std::size_t depth, const std::byte* source, std::byte* target) const noexcept;

  Kernel kernel_;
  bool simple_;  // one call of the kernel
  std::size_t array_;
  std::int64_t from_;
  std::int64_t to_;
  Inner inner_;
  std::vector<Loop> outer_;
  std::vector<Copy> slices_;  // the same work in parts that threads can share, if it is large
};

}  // namespace haloport::detail
