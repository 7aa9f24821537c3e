// The innermost loops of a copy.
#pragma once

#include "pack/transfer.hpp"

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>

namespace haloport::detail {

/// Applies an effect to one contiguous run, which need not be aligned.
using Arithmetic = void (*)(const std::byte* from, std::byte* to, std::size_t bytes,
                            std::complex<double> factor) noexcept;

/// What a kernel does in one call, from the innermost loop out. `pair` has a count of 1 or 2.
struct Inner {
  std::size_t run = 0;  ///< contiguous bytes
  Loop pair{};
  Loop rows{};
  Loop planes{};
  Loop ahead{};  ///< how far to prefetch
  Arithmetic arithmetic = nullptr;
  Effect effect{};
  EntryList from_list{};  ///< these two are for `rows`
  EntryList to_list{};
};

using Kernel = void (*)(const Inner&, const std::byte* source, std::byte* target) noexcept;

/// These two choose a kernel for the run, the loops and the effect, and set `ahead` and `arithmetic` for it.
Kernel copying_kernel(Inner& inner);
Kernel arithmetic_kernel(Inner& inner);
/// Long runs go straight to memory, which saves reading each cache line before it is overwritten.
Kernel copying_kernel_past_cache(Inner& inner);
/// What `copying_kernel` gives on a processor without wide vectors.
Kernel portable_copying_kernel(Inner& inner);
/// For a plain copy in which `rows` is the target's fastest loop, and `planes` the source's.
Kernel transposing_kernel(const Inner& inner, bool past_cache);

/// Fetches the start of a buffer that another core has written, and that this one will write next.
void prefetch_for_reuse(std::span<const std::byte> buffer) noexcept;

/// How far to prefetch. Short strides need none, since hardware follows them. Short loops get none, since
/// most of it would lie beyond them, where an unmapped address costs a walk of the page table.
Loop rows_ahead(const Inner& inner);

// The address may lie outside the array, where a pointer may not point.
inline void prefetch_at(const std::byte* base, std::int64_t offset) noexcept {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset);
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

struct Portable {
  /// `Run` is made from the `Inner`, and handles one contiguous run.
  template <class Run, bool Paired, bool Prefetch>
  static void kernel(const Inner& inner, const std::byte* source, std::byte* target) noexcept;
  template <class Run, bool FromList, bool ToList>
  static void list_kernel(const Inner& inner, const std::byte* source, std::byte* target) noexcept;
};

template <class Run, bool Paired, bool Prefetch>
void Portable::kernel(const Inner& inner, const std::byte* source, std::byte* target) noexcept {
  // Local copies, since a store through std::byte could change the originals as far as a compiler knows.
  const Run run(inner);
  const Loop pair = inner.pair;
  const Loop rows = inner.rows;
  const Loop planes = inner.planes;
  const Loop ahead = inner.ahead;
  for (std::int64_t plane = 0; plane < planes.count; ++plane) {
    std::int64_t from = plane * planes.from;
    std::int64_t to = plane * planes.to;
    for (std::int64_t left = rows.count; left > 0; --left, from += rows.from, to += rows.to) {
      if constexpr (Prefetch) {
        prefetch_at(source, from + ahead.from);
        prefetch_at(target, to + ahead.to);
        if constexpr (Paired) {
          prefetch_at(source, from + pair.from + ahead.from);
          prefetch_at(target, to + pair.to + ahead.to);
        }
      }
      run(source + from, target + to);
      if constexpr (Paired) run(source + from + pair.from, target + to + pair.to);
    }
  }
}

template <class Run, bool FromList, bool ToList>
void Portable::list_kernel(const Inner& inner, const std::byte* source, std::byte* target) noexcept {
  const Run run(inner);
  const Loop rows = inner.rows;
  const Loop planes = inner.planes;
  const EntryIndex* const from = inner.from_list.begin();
  const EntryIndex* const to = inner.to_list.begin();
  for (std::int64_t plane = 0; plane < planes.count; ++plane) {
    const std::byte* const read = source + plane * planes.from;
    std::byte* const written = target + plane * planes.to;
    for (std::int64_t row = 0; row < rows.count; ++row)
      run(read + (FromList ? from[row] : row) * rows.from, written + (ToList ? to[row] : row) * rows.to);
  }
}

template <class Run, class Instructions = Portable>
Kernel kernel_for(Inner& inner) {
  if (!inner.from_list.empty()) {
    if (inner.to_list.empty()) return Instructions::template list_kernel<Run, true, false>;
    return Instructions::template list_kernel<Run, true, true>;
  }
  if (!inner.to_list.empty()) return Instructions::template list_kernel<Run, false, true>;
  inner.ahead = rows_ahead(inner);
  const bool prefetch = inner.ahead.from != 0 || inner.ahead.to != 0;
  constexpr std::array<Kernel, 4> kernels{
      Instructions::template kernel<Run, false, false>, Instructions::template kernel<Run, false, true>,
      Instructions::template kernel<Run, true, false>, Instructions::template kernel<Run, true, true>};
  return kernels[(inner.pair.count == 2 ? 2U : 0U) + (prefetch ? 1U : 0U)];
}

}  // namespace haloport::detail
