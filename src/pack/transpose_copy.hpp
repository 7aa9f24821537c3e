// The copy kernel for a change of storage order.
#pragma once

#include "pack/transfer.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace haloport::detail {

/// Copies a block that is dense in its source to a target with another fastest loop, writing along that one.
class TransposeCopy {
 public:
  /// `past_cache` is for a target so large that little of it would stay there.
  TransposeCopy(const Transfer& transfer, bool past_cache);

  void operator()(const std::byte* source, std::byte* target) const noexcept {
    run(0, source + from_, target + to_);
  }

  /// What a kernel does in one call.
  struct Tile {
    std::int64_t cell = 0;  ///< bytes that are contiguous at both ends
    Loop read;              ///< the source's fastest loop
    Loop write;             ///< the target's
  };
  using Kernel = void (*)(Tile, const std::byte*, std::byte*) noexcept;

 private:
  void run(std::size_t depth, const std::byte* source, std::byte* target) const noexcept;

  Kernel kernel_;
  std::int64_t from_;
  std::int64_t to_;
  Tile tile_;
  std::vector<Loop> outer_;
};

}  // namespace haloport::detail
