#include "pack/copy.hpp"

#include "core/memory.hpp"
#include "core/reversed.hpp"
#include "pack/thread_team.hpp"

#include <algorithm>
#include <cstdlib>

namespace haloport::detail {

namespace {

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

// A sum can reach a cell several times, and only one thread keeps those in order.
bool targets_are_distinct(Transfer transfer) {
  std::ranges::sort(transfer.loops, {}, [](const Loop& loop) { return std::abs(loop.to); });
  std::int64_t span = transfer.element;
  for (const Loop& loop : transfer.loops) {
    if (loop.count > 1 && std::abs(loop.to) < span) return false;
    span += (loop.count - 1) * std::abs(loop.to);
  }
  return true;
}

// Cut across the outermost long loop, each thread gets much the same cells as in the user's own loops.
std::vector<Transfer> slices_of(const Transfer& transfer) {
  if (transfer.bytes() < team_bytes || transfer.loops.empty() || !targets_are_distinct(transfer)) return {};
  const auto length = [](const Loop& loop) { return std::min<std::int64_t>(loop.count, 16); };
  const auto longest = std::ranges::max_element(transfer.loops, {}, length);
  const std::int64_t count =
      std::min({longest->count, transfer.bytes() / (team_bytes / 8), std::int64_t{64}});
  std::vector<Transfer> slices;
  for (std::int64_t number = 0; number < count; ++number) {
    const std::int64_t first = longest->count * number / count;
    Transfer& slice = slices.emplace_back(transfer);
    slice.from += first * longest->from;
    slice.to += first * longest->to;
    slice.loops.begin()[longest - transfer.loops.begin()].count =
        longest->count * (number + 1) / count - first;
  }
  return slices;
}

}  // namespace

Copy::Copy(const Transfer& transfer, Unsliced /*tag*/)
    : array_(transfer.array), from_(transfer.from), to_(transfer.to), inner_{.effect = transfer.effect} {
  const std::vector<Loop> loops = merged(transfer);
  auto next = loops.begin();
  inner_.run = static_cast<std::size_t>(next++->count);
  if (next != loops.end() && next->count == 2) inner_.pair = *next++;
  if (next != loops.end()) inner_.rows = *next++;
  if (next != loops.end()) inner_.planes = *next++;
  outer_.assign(loops.rbegin(), std::make_reverse_iterator(next));
  kernel_ = transfer.effect.copies() ? copying_kernel(inner_) : arithmetic_kernel(inner_);
  simple_ = outer_.empty();
}

Copy::Copy(const Transfer& transfer) : Copy(transfer, Unsliced{}) {
  for (const Transfer& slice : slices_of(transfer)) slices_.push_back({slice, Unsliced{}});
  simple_ &= slices_.empty();
}

std::int64_t Copy::cost() const noexcept {
  std::int64_t runs = inner_.pair.count * inner_.rows.count * inner_.planes.count;
  for (const Loop& loop : outer_) runs *= loop.count;
  return runs * static_cast<std::int64_t>(inner_.run + cache_line);
}

void Copy::combine_by(Reduction how) {
  inner_.effect.how = how;
  kernel_ = arithmetic_kernel(inner_);
  for (Copy& slice : slices_) slice.combine_by(how);
}

void Copy::run_large(const std::byte* source, std::byte* target) const noexcept {
  if (slices_.empty() || !have_team()) return run_outer(0, source + from_, target + to_);
  parallel_for(slices_.size(), [&](std::size_t slice) { slices_[slice](source, target); });
}

void Copy::run_outer(std::size_t depth, const std::byte* source, std::byte* target) const noexcept {
  if (depth == outer_.size()) return kernel_(inner_, source, target);
  const Loop& loop = outer_[depth];
  for (std::int64_t i = 0; i < loop.count; ++i)
    run_outer(depth + 1, source + i * loop.from, target + i * loop.to);
}

}  // namespace haloport::detail
