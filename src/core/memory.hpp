// Aligned heap memory.
#pragma once

#include <cstddef>
#include <memory>

namespace haloport::detail {

inline constexpr std::size_t cache_line = 64;

constexpr std::size_t round_up(std::size_t size, std::size_t unit) { return (size + unit - 1) / unit * unit; }

inline void prefetch_to_write(const std::byte* address) noexcept {
#if defined(__x86_64__)
  asm("prefetchw %0" : : "m"(*address));  // the builtin prefetches for reading, unless -march is given
#else
  __builtin_prefetch(address, 1);
#endif
}

struct FreeBytes {
  void operator()(std::byte* bytes) const noexcept;
};
using Bytes = std::unique_ptr<std::byte, FreeBytes>;

/// Zeroed memory, whose pages stay untouched until they are used. Throws an Error that names `purpose`.
Bytes allocate_bytes(std::size_t size, std::size_t alignment, const char* purpose);

}  // namespace haloport::detail
