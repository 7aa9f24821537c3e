#include "grid/rank_map.hpp"

#include "core/checks.hpp"

#include <haloport/route.hpp>

#include <algorithm>

namespace haloport::detail {

void RankMap::renumber(std::vector<int> rank_in_slot, int size) {
  if (std::ssize(rank_in_slot) == size && std::ranges::is_sorted(rank_in_slot)) return;
  rank_in_slot_ = std::move(rank_in_slot);
  slot_of_rank_.assign(static_cast<std::size_t>(size), -1);
  int slot = 0;
  for (const int rank : rank_in_slot_) slot_of_rank_[static_cast<std::size_t>(rank)] = slot++;
}

Index RankMap::coords(int rank) const {
  std::int64_t slot = slot_of_rank_.empty() ? rank : slot_of_rank_[static_cast<std::size_t>(rank)];
  if (slot < 0) return {};
  Index at = ranks_;
  for (int depth = axes() - 1; depth >= 0; --depth) {
    const int axis = axis_at(depth);
    at[axis] = slot % ranks_[axis];
    slot /= ranks_[axis];
  }
  return at;
}

int RankMap::rank_at(const Index& coords) const {
  std::int64_t slot = 0;
  for (int depth = 0; depth < axes(); ++depth) {
    const int axis = axis_at(depth);
    const std::int64_t at = wrapped(coords[axis], ranks_[axis]);
    if (at != coords[axis] && !periodic_[axis]) return no_rank;
    slot = slot * ranks_[axis] + at;
  }
  return rank_in_slot_.empty() ? static_cast<int>(slot) : rank_in_slot_[static_cast<std::size_t>(slot)];
}

}  // namespace haloport::detail
