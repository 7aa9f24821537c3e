// The kernels for a change of storage order. They write along the target's fastest loop.
#include "core/memory.hpp"
#include "pack/kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace haloport::detail {

namespace {

struct TransposeCopy {
  std::int64_t cell = 0;  // bytes that are contiguous at both ends
  Loop read;              // the source's fastest loop
  Loop write;             // the target's
};

// With a `Cell` of 0, the size is known only at run time.
template <std::size_t Cell>
void transpose_cells(TransposeCopy tile, const std::byte* source, std::byte* target) noexcept {
  const std::size_t bytes = Cell > 0 ? Cell : static_cast<std::size_t>(tile.cell);
  for (std::int64_t k = 0; k < tile.read.count; ++k) {
    for (std::int64_t i = 0; i < tile.write.count; ++i) {
      std::memcpy(target + k * tile.read.to + i * tile.write.to,
                  source + k * tile.read.from + i * tile.write.from, bytes);
    }
  }
}

// The target's rows are too short for the hardware to see what comes next. The address may lie outside the
// array.
void prefetch_row(const std::byte* row, std::int64_t offset, std::int64_t bytes) noexcept {
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(row) + static_cast<std::uintptr_t>(offset);
  for (std::uintptr_t at = start; at < start + static_cast<std::uintptr_t>(bytes); at += cache_line)
    __builtin_prefetch(reinterpret_cast<const void*>(at), 1);  // NOLINT(performance-no-int-to-ptr)
}

using Words4 [[gnu::vector_size(16)]] = std::uint32_t;
using Words2 [[gnu::vector_size(16)]] = std::uint64_t;

std::array<Words2, 1> transposed(const std::array<Words2, 1>& rows) { return rows; }

std::array<Words2, 2> transposed(const std::array<Words2, 2>& rows) {
  return {Words2{rows[0][0], rows[1][0]}, Words2{rows[0][1], rows[1][1]}};
}

std::array<Words2, 4> transposed(const std::array<Words2, 4>& rows) {
  const auto weave = [&](std::size_t row, int at) {
    const auto a = reinterpret_cast<Words4>(rows[row]);
    const auto b = reinterpret_cast<Words4>(rows[row + 1]);
    return reinterpret_cast<Words2>(Words4{a[at], b[at], a[at + 1], b[at + 1]});
  };
  const auto low = transposed(std::array{weave(0, 0), weave(2, 0)});
  const auto high = transposed(std::array{weave(0, 2), weave(2, 2)});
  return {low[0], low[1], high[0], high[1]};
}

// Transposes squares with rows of 16 bytes in registers. `read` is dense in the source, and `write` in the
// target.
template <std::size_t Cell>
void transpose_squares(TransposeCopy tile, const std::byte* source, std::byte* target) noexcept {
  constexpr std::int64_t side = sizeof(Words2) / Cell;
  constexpr std::int64_t cell = Cell;
  constexpr std::int64_t rows_ahead = 8;
  const std::int64_t rows = tile.read.count / side * side;
  const std::int64_t length = tile.write.count / side * side;
  for (std::int64_t k = 0; k < rows; k += side) {
    std::byte* const to = target + k * tile.read.to;
    for (std::int64_t row = 0; row < side; ++row)
      prefetch_row(to, (rows_ahead + row) * tile.read.to, length * cell);
    for (std::int64_t i = 0; i < length; i += side) {
      std::array<Words2, sizeof(Words2) / Cell> square;
      for (std::int64_t row = 0; row < side; ++row)
        std::memcpy(square.data() + row, source + (i + row) * tile.write.from + k * cell, sizeof(Words2));
      square = transposed(square);
      for (std::int64_t row = 0; row < side; ++row)
        std::memcpy(to + row * tile.read.to + i * cell, square.data() + row, sizeof(Words2));
    }
  }
  const auto rim = [&](std::int64_t k, std::int64_t i, std::int64_t stop) {
    if (k == stop || i == tile.write.count) return;
    TransposeCopy rest = tile;
    rest.read.count = stop - k;
    rest.write.count -= i;
    transpose_cells<Cell>(rest, source + k * cell + i * tile.write.from,
                          target + k * tile.read.to + i * cell);
  };
  rim(0, length, rows);
  rim(rows, 0, tile.read.count);
}

#ifdef __SSE2__
// Whole cache lines go straight to memory, which saves reading each before it is overwritten.
template <std::size_t Cell>
void transpose_past_cache(TransposeCopy tile, const std::byte* source, std::byte* target) noexcept {
  using Word = std::conditional_t<Cell == 4, std::uint32_t, std::uint64_t>;
  constexpr std::int64_t cell = Cell;
  constexpr std::int64_t cells_a_line = cache_line / Cell;
  constexpr std::int64_t rows_ahead = 8;
  const std::int64_t step = tile.write.from;
  const std::int64_t count = tile.write.count;
  // Read by columns, a tile would come from the other core one line at a time.
  for (std::int64_t at = 0; at < count * step; at += std::int64_t{cache_line})
    __builtin_prefetch(source + at);
  for (std::int64_t k = 0; k < tile.read.count; ++k, source += tile.read.from, target += tile.read.to) {
    const auto gap = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(target) % cache_line);
    const std::int64_t head = gap % cell == 0 ? std::min(gap / cell, count) : count;
    const std::int64_t tail = count - (count - head) % cells_a_line;
    if (head > 0) prefetch_row(target, rows_ahead * tile.read.to, 1);
    if (tail < count) prefetch_row(target, rows_ahead * tile.read.to + count * cell - 1, 1);
    for (std::int64_t i = 0; i < head; ++i) std::memcpy(target + i * cell, source + i * step, Cell);
    for (std::int64_t i = head; i < tail; i += 16 / cell) {
      std::array<Word, 16 / sizeof(Word)> words;
      for (std::int64_t part = 0; part < 16 / cell; ++part)
        std::memcpy(words.data() + part, source + (i + part) * step, Cell);
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + i * cell), std::bit_cast<__m128i>(words));
    }
    for (std::int64_t i = tail; i < count; ++i) std::memcpy(target + i * cell, source + i * step, Cell);
  }
  _mm_sfence();  // a release store does not order these
}
#endif

template <auto Run>
void on_tile(const Inner& inner, const std::byte* source, std::byte* target) noexcept {
  Run({static_cast<std::int64_t>(inner.run), inner.planes, inner.rows}, source, target);
}

template <std::size_t Cell>
Kernel vector_kernel(const Inner& inner, [[maybe_unused]] bool past_cache) {
  if (inner.planes.from != Cell || inner.rows.to != Cell) return on_tile<transpose_cells<Cell>>;
#ifdef __SSE2__
  if (past_cache) return on_tile<transpose_past_cache<Cell>>;
#endif
  return on_tile<transpose_squares<Cell>>;
}

}  // namespace

Kernel transposing_kernel(const Inner& inner, bool past_cache) {
  switch (inner.run) {
    case 1: return on_tile<transpose_cells<1>>;
    case 2: return on_tile<transpose_cells<2>>;
    case 4: return vector_kernel<4>(inner, past_cache);
    case 8: return vector_kernel<8>(inner, past_cache);
    case 12: return on_tile<transpose_cells<12>>;
    case 16: return vector_kernel<16>(inner, past_cache);
    case 24: return on_tile<transpose_cells<24>>;
    default: return on_tile<transpose_cells<0>>;
  }
}

}  // namespace haloport::detail
