// The copy kernels.
#pragma once

#include "halo/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace haloport::detail {

/// A transfer made ready to run: its loops merged as far as they go, and a kernel chosen for the inner ones.
class Copy {
 public:
  explicit Copy(const Transfer& transfer);

  [[nodiscard]] std::size_t field() const noexcept { return field_; }

  /// The cells read and the cells written must not overlap.
  void operator()(const std::byte* source, std::byte* target) const noexcept {
    if (outer_.empty()) {
      kernel_(inner_, source + from_, target + to_);
    } else {
      run_outer(0, source + from_, target + to_);
    }
  }

  /// What a kernel does in one call. `pair` has a count of 1 or 2.
  struct Inner {
    std::size_t run = 0;  ///< contiguous bytes
    Loop pair;
    Loop rows;
    Loop planes;
    Loop ahead;  ///< how far to prefetch
  };
  using Kernel = void (*)(const Inner&, const std::byte*, std::byte*) noexcept;

 private:
  void run_outer(std::size_t depth, const std::byte* source, std::byte* target) const noexcept;

  Kernel kernel_;
  std::size_t field_;
  std::int64_t from_;
  std::int64_t to_;
  Inner inner_;
  std::vector<Loop> outer_;
};

}  // namespace haloport::detail
