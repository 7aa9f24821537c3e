// The kernels that only copy.
#include "pack/kernels.hpp"

#include "core/memory.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace haloport::detail {

namespace {

template <std::size_t Bytes>
struct FixedRun {
  explicit FixedRun(const Inner& /*inner*/) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept { std::memcpy(to, from, Bytes); }
};

// For runs of at least `Chunk` bytes that are too short to pay for a call. The last chunk may overlap.
template <std::size_t Chunk>
struct ChunkedRun {
  explicit ChunkedRun(const Inner& inner) : last(inner.run - Chunk) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept {
    for (std::size_t at = 0; at < last; at += Chunk) std::memcpy(to + at, from + at, Chunk);
    std::memcpy(to + last, from + last, Chunk);
  }
  std::size_t last;
};

struct LongRun {
  explicit LongRun(const Inner& inner) : bytes(inner.run) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept { std::memcpy(to, from, bytes); }
  std::size_t bytes;
};

#ifdef __x86_64__

// For runs of at least 32 bytes. The first and last chunks may overlap the others.
template <bool Aligning>
struct WideRun {
  using Chunk [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = long long;

  explicit WideRun(const Inner& inner) : last(inner.run - sizeof(Chunk)) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept {
    const auto move = [&](std::size_t at) {
      *reinterpret_cast<Chunk*>(to + at) = *reinterpret_cast<const Chunk*>(from + at);
    };
    move(0);
    // A store that straddles two cache lines costs double.
    const std::size_t skew = Aligning ? reinterpret_cast<std::uintptr_t>(to) % sizeof(Chunk) : 0;
    for (std::size_t at = sizeof(Chunk) - skew; at < last; at += sizeof(Chunk)) move(at);
    move(last);
  }
  std::size_t last;
};

struct RunPastCache {
  explicit RunPastCache(const Inner& inner) : bytes(inner.run) {}
  void operator()(const std::byte* from, std::byte* to) const noexcept {
    std::size_t at = -reinterpret_cast<std::uintptr_t>(to) % cache_line;
    std::memcpy(to, from, at);
    for (; at + cache_line <= bytes; at += cache_line) {
      prefetch_at(from + at, 1024);
      for (std::size_t part = at; part < at + cache_line; part += sizeof(__m128i))
        _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                         _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
    }
    std::memcpy(to + at, from + at, bytes - at);
  }
  std::size_t bytes;
};

struct Fenced {
  template <class Run, bool Paired, bool Prefetch>
  static void kernel(const Inner& inner, const std::byte* source, std::byte* target) noexcept {
    Portable::kernel<Run, Paired, false>(inner, source, target);
    _mm_sfence();  // a release store does not order what went past the cache
  }
  template <class Run, bool FromList, bool ToList>
  static void list_kernel(const Inner& inner, const std::byte* source, std::byte* target) noexcept {
    Portable::list_kernel<Run, FromList, ToList>(inner, source, target);
    _mm_sfence();
  }
};

struct WithAvx2 {
  template <class Run, bool Paired, bool Prefetch>
  [[gnu::target("avx2"), gnu::flatten]] static void kernel(const Inner& inner, const std::byte* source,
                                                           std::byte* target) noexcept {
    Portable::kernel<Run, Paired, Prefetch>(inner, source, target);
  }
  template <class Run, bool FromList, bool ToList>
  [[gnu::target("avx2"), gnu::flatten]] static void list_kernel(const Inner& inner, const std::byte* source,
                                                                std::byte* target) noexcept {
    Portable::list_kernel<Run, FromList, ToList>(inner, source, target);
  }
};

#endif

}  // namespace

Loop rows_ahead(const Inner& inner) {
  constexpr std::int64_t rows = 16;
  if (inner.rows.count < 3 * rows || inner.run > 64) return {.count = 0};
  const auto far = [](std::int64_t stride) { return std::abs(stride) >= 384 ? rows * stride : 0; };
  return {.count = rows, .from = far(inner.rows.from), .to = far(inner.rows.to)};
}

Kernel portable_copying_kernel(Inner& inner) {
  switch (inner.run) {
    case 4: return kernel_for<FixedRun<4>>(inner);
    case 8: return kernel_for<FixedRun<8>>(inner);
    case 12: return kernel_for<FixedRun<12>>(inner);
    case 16: return kernel_for<FixedRun<16>>(inner);
    case 24: return kernel_for<FixedRun<24>>(inner);
    case 32: return kernel_for<FixedRun<32>>(inner);
    case 64: return kernel_for<FixedRun<64>>(inner);
    default: break;
  }
  if (inner.run < 4) return kernel_for<ChunkedRun<1>>(inner);
  if (inner.run < 16) return kernel_for<ChunkedRun<4>>(inner);
  if (inner.run < 64) return kernel_for<ChunkedRun<16>>(inner);
  if (inner.run <= 256) return kernel_for<ChunkedRun<32>>(inner);
  return kernel_for<LongRun>(inner);
}

Kernel copying_kernel_past_cache(Inner& inner) {
#ifdef __x86_64__
  if (inner.run >= 1024) return kernel_for<RunPastCache, Fenced>(inner);
#endif
  return copying_kernel(inner);
}

Kernel copying_kernel(Inner& inner) {
#ifdef __x86_64__
  if (inner.run > 32 && __builtin_cpu_supports("avx2"))
    return inner.run > 256 ? kernel_for<WideRun<true>, WithAvx2>(inner)
                           : kernel_for<WideRun<false>, WithAvx2>(inner);
#endif
  return portable_copying_kernel(inner);
}

#ifdef __x86_64__
[[gnu::target("prfchw")]]
#endif
void prefetch_for_reuse(std::span<const std::byte> buffer) noexcept {
  constexpr std::size_t most = 1024;  // then the hardware has seen the stream
  for (std::size_t at = 0; at < std::min(buffer.size(), most); at += cache_line)
    __builtin_prefetch(&buffer[at], 1);
}

}  // namespace haloport::detail
