#include "redistribution/axis_distribution.hpp"

#include "core/hash.hpp"
#include "core/text.hpp"

#include <algorithm>

namespace haloport::detail {

AxisDistribution::AxisDistribution(std::int64_t extent, std::int64_t block, std::int64_t ranks,
                                   std::int64_t first)
    : extent_(extent),
      ranks_(ranks),
      block_(std::max<std::int64_t>(std::min(block, extent), 1)),
      first_(first),
      wraps_((extent - 1) / block_ >= ranks) {}

AxisDistribution::AxisDistribution(std::vector<std::int64_t> cuts)
    : extent_(cuts.back()), ranks_(std::ssize(cuts) - 1), cuts_(std::move(cuts)) {}

std::int64_t AxisDistribution::owner(std::int64_t index) const {
  if (cuts_.empty()) return (index / block_ + first_) % ranks_;
  return std::ranges::upper_bound(cuts_, index) - cuts_.begin() - 1;
}

std::int64_t AxisDistribution::block_end(std::int64_t index) const {
  if (cuts_.empty()) return std::min((index / block_ + 1) * block_, extent_);
  return *std::ranges::upper_bound(cuts_, index);
}

std::int64_t AxisDistribution::before(std::int64_t coord, std::int64_t index) const {
  if (!cuts_.empty()) {
    const auto start = cuts_.begin() + coord;
    return std::clamp(index, start[0], start[1]) - start[0];
  }
  const std::int64_t cycle = block_ * ranks_;
  return index / cycle * block_ + std::clamp<std::int64_t>(index % cycle - turn(coord) * block_, 0, block_);
}

std::int64_t AxisDistribution::count(std::int64_t coord, const Selection& selection) const {
  std::int64_t total = 0;
  for (const Interval& part : selection) total += before(coord, part.stop) - before(coord, part.start);
  return total;
}

std::int64_t AxisDistribution::global(std::int64_t coord, std::int64_t local) const {
  return (local / block_ * ranks_ + turn(coord)) * block_ + local % block_;
}

Selection AxisDistribution::select(Interval window) const {
  Selection selection;
  const auto add = [&](std::int64_t start, std::int64_t length) {
    if (start >= extent_) return;
    if (selection.empty() || selection.back().stop != start) selection.push_back({start, start});
    selection.back().stop = std::min(start + length, extent_);
  };
  for (std::int64_t local = window.start; local < window.stop;) {
    const std::int64_t start = global(first_, local);
    std::int64_t length = window.stop - local;
    if (local % block_ == 0 && length >= block_) {
      length -= length % block_;
      add(start, length * ranks_);
    } else {
      length = std::min(length, block_ - local % block_);
      for (std::int64_t rank = 0; rank < ranks_; ++rank) add(start + rank * block_, length);
    }
    local += length;
  }
  return selection;
}

void AxisDistribution::write(std::vector<std::int64_t>& words) const {
  words.insert(words.end(), {extent_, block_, ranks_, first_});
  words.insert(words.end(), cuts_.begin(), cuts_.end());
}

AxisDistribution AxisDistribution::read(std::span<const std::int64_t>& words) {
  const std::span<const std::int64_t> head = words.first(4);
  const bool cut = head[1] == 0;
  const std::span<const std::int64_t> cuts =
      words.subspan(4, cut ? static_cast<std::size_t>(head[2]) + 1 : 0);
  words = words.subspan(head.size() + cuts.size());
  return cut ? AxisDistribution(std::vector(cuts.begin(), cuts.end()))
             : AxisDistribution(head[0], head[1], head[2], head[3]);
}

std::string to_string(const AxisDistribution& indices) {
  const std::string ranks = concat(indices.extent_, " on ", counted(indices.ranks_, "rank"));
  if (indices.cuts_.empty()) return concat(ranks, " in blocks of ", indices.block_, " from ", indices.first_);
  return concat(ranks, " (checksum ", hash_of_values(indices.cuts_) % 1000000007, ")");
}

std::int64_t length_of(const Selection& selection) {
  std::int64_t total = 0;
  for (const Interval& part : selection) total += part.length();
  return total;
}

}  // namespace haloport::detail
