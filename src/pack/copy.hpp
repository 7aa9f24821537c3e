// The loops of a transfer, compiled for host memory.
#pragma once

#include "pack/kernels.hpp"
#include "pack/slicer.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace haloport::detail {

/// A kernel for the inner loops, within plain outer loops. An element that is added to several times gets its
/// terms in the order of the transfer's loops.
class SerialCopy {
 public:
  explicit SerialCopy(const Transfer& transfer);

  /// Takes the addresses of the first elements. What is read and what is written must not overlap.
  void operator()(const std::byte* source, std::byte* target) const noexcept {
    if (outer_.empty()) return kernel_(inner_, source, target);
    run_outer(outer_.size(), source, target);
  }

  /// An estimate of its time: its bytes, and a cache line more for each contiguous run.
  [[nodiscard]] std::int64_t cost() const noexcept;
  /// Whether it is a plain copy of bytes that are contiguous at both ends.
  [[nodiscard]] bool is_one_run() const noexcept;

  /// Changes the reduction, if it has one.
  void combine_by(Reduction how);

 private:
  void run_outer(std::size_t loops, const std::byte* source, std::byte* target) const noexcept;

  Kernel kernel_;
  std::vector<Loop> outer_;  // the innermost first
  Inner inner_;
};

/// The same, with the program's threads if it is large.
class Copy : SerialCopy {
 public:
  explicit Copy(const Transfer& transfer);

  void operator()(const std::byte* source, std::byte* target) const noexcept {
    if (for_threads_) return run_large(source, target);
    SerialCopy::operator()(source, target);
  }

  using SerialCopy::cost;
  using SerialCopy::is_one_run;
  void combine_by(Reduction how);

 private:
  void run_large(const std::byte* source, std::byte* target) const noexcept;

  std::unique_ptr<SlicedCopy<SerialCopy>> for_threads_;
};

}  // namespace haloport::detail
