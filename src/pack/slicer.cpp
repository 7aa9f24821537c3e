#include "pack/slicer.hpp"

#include "core/divided_up.hpp"
#include "core/reversed.hpp"

#include <algorithm>

namespace haloport::detail {

Slicer::Slicer(const Transfer& transfer, std::int64_t limit)
    : first_{transfer.from, transfer.to, transfer.bytes()} {
  if (first_.bytes <= limit || transfer.loops.empty()) return;
  // The outermost loop whose steps fit is the one to cut.
  const auto step = [&] { return first_.bytes / transfer.loops[cut_loop_].count; };
  for (; step() > limit && cut_loop_ + 1 < transfer.loops.size(); ++cut_loop_) first_.bytes = step();
  first_kept_ = cut_loop_;
  cut(transfer, divided_up(transfer.loops[cut_loop_].count, std::max<std::int64_t>(limit / step(), 1)));
}

Slicer::Slicer(const Transfer& transfer, std::size_t loop, std::int64_t parts)
    : first_{transfer.from, transfer.to, transfer.bytes()}, cut_loop_(loop) {
  cut(transfer, parts);
}

void Slicer::cut(const Transfer& transfer, std::int64_t parts) {
  const Loop& loop = transfer.loops[cut_loop_];
  steps_ = divided_up(loop.count, parts);
  shorter_steps_ = (loop.count - 1) % steps_ + 1;
  first_.bytes = first_.bytes / loop.count * steps_;
  cuts_list_ = transfer.has_list() && cut_loop_ + 1 == transfer.loops.size();
  between_.push_back({divided_up(loop.count, steps_),
                      cuts_list_ && !transfer.from_list.empty() ? 0 : steps_ * loop.from,
                      cuts_list_ && !transfer.to_list.empty() ? 0 : steps_ * loop.to});
  for (const Loop& outer : reversed(std::span(transfer.loops).first(first_kept_))) {
    if (outer.count > 1) between_.push_back(outer);
  }
  for (const Loop& between : between_) count_ *= between.count;
}

Slice Slicer::later(std::int64_t index) const noexcept {
  Slice slice = first_;
  const std::int64_t cut = index % between_.front().count;
  const bool shorter = shorter_steps_ != steps_ && cut + 1 == between_.front().count;
  if (shorter) slice.bytes = slice.bytes / steps_ * shorter_steps_;
  slice.shape = cuts_list_ ? static_cast<std::size_t>(cut) : shorter ? 1 : 0;
  for (const Loop& loop : between_) {
    slice.from += index % loop.count * loop.from;
    slice.to += index % loop.count * loop.to;
    index /= loop.count;
  }
  return slice;
}

Transfer Slicer::shape(Transfer transfer, std::size_t number) const {
  if (between_.empty()) return transfer;
  for (Loop& outer : std::span(transfer.loops).first(first_kept_)) outer.count = 1;
  const std::int64_t steps = transfer.loops[cut_loop_].count =
      number + 1 == shapes() ? shorter_steps_ : steps_;
  if (!cuts_list_) return transfer;
  for (EntryList* list : {&transfer.from_list, &transfer.to_list})
    *list = list->part(static_cast<std::int64_t>(number) * steps_, steps);
  return transfer;
}

}  // namespace haloport::detail
