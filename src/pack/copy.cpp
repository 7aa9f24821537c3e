#include "pack/copy.hpp"

#include "core/memory.hpp"
#include "pack/thread_team.hpp"

#include <algorithm>

namespace haloport::detail {

SerialCopy::SerialCopy(const Transfer& transfer)
    : inner_{.effect = transfer.effect, .from_list = transfer.from_list, .to_list = transfer.to_list} {
  std::vector<Loop> loops = merged_loops(transfer);
  const auto take = [&](auto loop) {
    if (loop == loops.end()) return Loop{};
    const Loop taken = *loop;
    loops.erase(loop);
    return taken;
  };
  inner_.run = static_cast<std::size_t>(take(loops.begin()).count);
  if (transfer.traversal == Traversal::in_order || transfer.traversal == Traversal::past_cache) {
    if (!transfer.has_list() && !loops.empty() && loops.front().count == 2) inner_.pair = take(loops.begin());
    inner_.rows = take(loops.begin());
    inner_.planes = take(loops.begin());
    kernel_ = !transfer.effect.copies()                     ? arithmetic_kernel(inner_)
              : transfer.traversal == Traversal::past_cache ? copying_kernel_past_cache(inner_)
                                                            : copying_kernel(inner_);
  } else {
    inner_.rows = take(std::ranges::min_element(loops, {}, &Loop::to));
    inner_.planes = take(std::ranges::min_element(loops, {}, &Loop::from));
    kernel_ = transposing_kernel(inner_, transfer.traversal == Traversal::transposing_past_cache);
  }
  outer_.assign(loops.begin(), loops.end());
}

std::int64_t SerialCopy::cost() const noexcept {
  std::int64_t runs = inner_.pair.count * inner_.rows.count * inner_.planes.count;
  for (const Loop& loop : outer_) runs *= loop.count;
  return runs * static_cast<std::int64_t>(inner_.run + cache_line);
}

bool SerialCopy::is_one_run() const noexcept {
  return inner_.effect.copies() && outer_.empty() && inner_.from_list.empty() && inner_.to_list.empty() &&
         inner_.pair.count * inner_.rows.count * inner_.planes.count == 1;
}

void SerialCopy::combine_by(Reduction how) {
  if (!inner_.effect.how) return;
  inner_.effect.how = how;
  kernel_ = arithmetic_kernel(inner_);
}

void SerialCopy::run_outer(std::size_t loops, const std::byte* source, std::byte* target) const noexcept {
  if (loops == 0) return kernel_(inner_, source, target);
  const Loop& loop = outer_[loops - 1];
  for (std::int64_t i = 0; i < loop.count; ++i)
    run_outer(loops - 1, source + i * loop.from, target + i * loop.to);
}

Copy::Copy(const Transfer& transfer) : SerialCopy(transfer) {
  if (transfer.bytes() < team_bytes || transfer.loops.empty() || !targets_are_distinct(transfer)) return;
  // Cutting the outermost long loop gives each thread much the same elements as the user's own loops do.
  const auto length = [](const Loop& loop) { return std::min<std::int64_t>(loop.count, 16); };
  const auto loop = std::ranges::max_element(transfer.loops, {}, length) - transfer.loops.begin();
  const std::int64_t parts = std::min<std::int64_t>(transfer.bytes() / (team_bytes / 8), 64);
  Transfer relative = transfer;
  relative.from = relative.to = 0;
  for_threads_ = std::make_unique<SlicedCopy<SerialCopy>>(
      relative, Slicer(relative, static_cast<std::size_t>(loop), parts));
}

void Copy::combine_by(Reduction how) {
  SerialCopy::combine_by(how);
  if (for_threads_) for_threads_->combine_by(how);
}

void Copy::run_large(const std::byte* source, std::byte* target) const noexcept {
  if (!have_team()) return SerialCopy::operator()(source, target);
  parallel_for(static_cast<std::size_t>(for_threads_->count()), [&](std::size_t index) {
    const Slice slice = (*for_threads_)[static_cast<std::int64_t>(index)];
    for_threads_->copy_of(slice)(source + slice.from, target + slice.to);
  });
}

}  // namespace haloport::detail
