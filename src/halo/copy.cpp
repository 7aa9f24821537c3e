#include "halo/copy.hpp"

#include "core/reversed.hpp"

#include <cstdlib>
#include <cstring>

namespace haloport::detail {

namespace {

// Ways to copy one contiguous run.

template <std::size_t Bytes>
struct FixedRun {
  static void copy(const std::byte* from, std::byte* to, std::size_t /*run*/) noexcept {
    std::memcpy(to, from, Bytes);
  }
};

// For runs of at least `Chunk` bytes that are too short to pay for a call. The last chunk may overlap.
template <std::size_t Chunk>
struct ChunkedRun {
  static void copy(const std::byte* from, std::byte* to, std::size_t run) noexcept {
    const std::size_t last = run - Chunk;
    for (std::size_t at = 0; at < last; at += Chunk) std::memcpy(to + at, from + at, Chunk);
    std::memcpy(to + last, from + last, Chunk);
  }
};

struct LongRun {
  static void copy(const std::byte* from, std::byte* to, std::size_t run) noexcept {
    std::memcpy(to, from, run);
  }
};

// The address may lie outside the array, where a pointer may not point.
void prefetch(const std::byte* base, std::int64_t offset) noexcept {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(base) + static_cast<std::uintptr_t>(offset);
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

template <class Run, bool Paired, bool Prefetch>
void kernel(const Copy::Inner& inner, const std::byte* source, std::byte* target) noexcept {
  // Local copies, since a store through std::byte could change the originals as far as a compiler knows.
  const auto [run, pair, rows, planes, ahead] = inner;
  for (std::int64_t plane = 0; plane < planes.count; ++plane) {
    std::int64_t from = plane * planes.from;
    std::int64_t to = plane * planes.to;
    for (std::int64_t left = rows.count; left > 0; --left, from += rows.from, to += rows.to) {
      if constexpr (Prefetch) {
        prefetch(source, from + ahead.from);
        prefetch(target, to + ahead.to);
        if constexpr (Paired) {
          prefetch(source, from + pair.from + ahead.from);
          prefetch(target, to + pair.to + ahead.to);
        }
      }
      Run::copy(source + from, target + to, run);
      if constexpr (Paired) Run::copy(source + from + pair.from, target + to + pair.to, run);
    }
  }
}

template <class Run>
Copy::Kernel kernel_for(bool paired, bool prefetch) {
  if (paired) return prefetch ? kernel<Run, true, true> : kernel<Run, true, false>;
  return prefetch ? kernel<Run, false, true> : kernel<Run, false, false>;
}

// Hardware follows short strides by itself. A short loop would mostly fetch what lies beyond it, which may
// be unmapped, and that costs a walk of the page table each time.
Loop rows_ahead(const Copy::Inner& inner) {
  constexpr std::int64_t rows = 16;
  if (inner.rows.count < 3 * rows || inner.run > 64) return {.count = 0};
  const auto far = [](std::int64_t stride) { return std::abs(stride) >= 384 ? rows * stride : 0; };
  return {.count = rows, .from = far(inner.rows.from), .to = far(inner.rows.to)};
}

Copy::Kernel choose_kernel(const Copy::Inner& inner) {
  const bool paired = inner.pair.count == 2;
  const bool prefetch = inner.ahead.from != 0 || inner.ahead.to != 0;
  switch (inner.run) {
    case 4: return kernel_for<FixedRun<4>>(paired, prefetch);
    case 8: return kernel_for<FixedRun<8>>(paired, prefetch);
    case 12: return kernel_for<FixedRun<12>>(paired, prefetch);
    case 16: return kernel_for<FixedRun<16>>(paired, prefetch);
    case 24: return kernel_for<FixedRun<24>>(paired, prefetch);
    case 32: return kernel_for<FixedRun<32>>(paired, prefetch);
    case 64: return kernel_for<FixedRun<64>>(paired, prefetch);
    default: break;
  }
  if (inner.run < 4) return kernel_for<ChunkedRun<1>>(paired, prefetch);
  if (inner.run < 16) return kernel_for<ChunkedRun<4>>(paired, prefetch);
  if (inner.run < 64) return kernel_for<ChunkedRun<16>>(paired, prefetch);
  if (inner.run <= 256) return kernel_for<ChunkedRun<32>>(paired, false);
  return kernel_for<LongRun>(paired, false);
}

// Innermost first, without loops of one step, and with each loop that only continues the last merged into it.
std::vector<Loop> merged(const Transfer& transfer) {
  std::vector<Loop> loops{{.count = transfer.element, .from = 1, .to = 1}};
  for (const Loop& loop : reversed(transfer.loops)) {
    Loop& inner = loops.back();
    if (loop.from == inner.count * inner.from && loop.to == inner.count * inner.to) {
      inner.count *= loop.count;
    } else if (loop.count != 1) {
      loops.push_back(loop);
    }
  }
  return loops;
}

}  // namespace

Copy::Copy(const Transfer& transfer) : field_(transfer.field), from_(transfer.from), to_(transfer.to) {
  const std::vector<Loop> loops = merged(transfer);
  auto next = loops.begin();
  inner_.run = static_cast<std::size_t>(next++->count);
  if (next != loops.end() && next->count == 2) inner_.pair = *next++;
  if (next != loops.end()) inner_.rows = *next++;
  if (next != loops.end()) inner_.planes = *next++;
  outer_.assign(loops.rbegin(), std::make_reverse_iterator(next));
  inner_.ahead = rows_ahead(inner_);
  kernel_ = choose_kernel(inner_);
}

void Copy::run_outer(std::size_t depth, const std::byte* source, std::byte* target) const noexcept {
  if (depth == outer_.size()) return kernel_(inner_, source, target);
  const Loop& loop = outer_[depth];
  for (std::int64_t i = 0; i < loop.count; ++i)
    run_outer(depth + 1, source + i * loop.from, target + i * loop.to);
}

}  // namespace haloport::detail
