#include "pack/transpose_copy.hpp"

#include "core/memory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace haloport::detail {

namespace {

// A `Cell` of 0 is not known until run time.
template <std::size_t Cell>
void transpose_cells(TransposeCopy::Tile tile, const std::byte* source, std::byte* target) noexcept {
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

// Squares whose rows are 16 bytes long turn in registers. Both loops step by one cell at their own end.
template <std::size_t Cell>
void transpose_squares(TransposeCopy::Tile tile, const std::byte* source, std::byte* target) noexcept {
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
    TransposeCopy::Tile rest = tile;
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
void transpose_past_cache(TransposeCopy::Tile tile, const std::byte* source, std::byte* target) noexcept {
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

TransposeCopy::Kernel kernel_for_tile(const TransposeCopy::Tile& tile, [[maybe_unused]] bool past_cache) {
  const bool dense = tile.read.from == tile.cell && tile.write.to == tile.cell;
#ifdef __SSE2__
  if (past_cache && dense && tile.cell == 4) return transpose_past_cache<4>;
  if (past_cache && dense && tile.cell == 8) return transpose_past_cache<8>;
  if (past_cache && dense && tile.cell == 16) return transpose_past_cache<16>;
#endif
  switch (tile.cell) {
    case 1: return transpose_cells<1>;
    case 2: return transpose_cells<2>;
    case 4: return dense ? transpose_squares<4> : transpose_cells<4>;
    case 8: return dense ? transpose_squares<8> : transpose_cells<8>;
    case 12: return transpose_cells<12>;
    case 16: return dense ? transpose_squares<16> : transpose_cells<16>;
    case 24: return transpose_cells<24>;
    default: return transpose_cells<0>;
  }
}

}  // namespace

TransposeCopy::TransposeCopy(const Transfer& transfer, bool past_cache)
    : from_(transfer.from), to_(transfer.to), tile_{transfer.element, {}, {}} {
  std::ranges::copy_if(transfer.loops, std::back_inserter(outer_),
                       [](const Loop& loop) { return loop.count > 1; });
  for (; !outer_.empty() && outer_.back().to == tile_.cell; outer_.pop_back())
    tile_.cell *= outer_.back().count;
  const auto take = [&](Loop& loop, std::int64_t Loop::*stride) {
    if (outer_.empty()) return;
    const auto fastest = std::ranges::min_element(outer_, {}, stride);
    loop = *fastest;
    outer_.erase(fastest);
  };
  take(tile_.write, &Loop::to);
  take(tile_.read, &Loop::from);
  kernel_ = kernel_for_tile(tile_, past_cache);
}

void TransposeCopy::run(std::size_t depth, const std::byte* source, std::byte* target) const noexcept {
  if (depth == outer_.size()) return kernel_(tile_, source, target);
  const Loop& loop = outer_[depth];
  for (std::int64_t i = 0; i < loop.count; ++i) run(depth + 1, source + i * loop.from, target + i * loop.to);
}

}  // namespace haloport::detail
