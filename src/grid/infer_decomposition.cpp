// Deriving the cuts of a grid from the box that each rank owns.
#include "core/checks.hpp"
#include "grid/decomposition.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

constexpr std::string_view inferring = "Grid::from_owned";

struct Owner {
  int rank;
  const Box* box;
};

[[noreturn]] void refuse_overlap(const Owner& a, const Owner& b) {
  fail(inferring, ": rank ", a.rank, " owns ", *a.box, " and rank ", b.rank, " owns ", *b.box,
       ", which overlap; give each cell to one rank, without ghosts, and with stop one past the last cell");
}

bool overlap(const Box& a, const Box& b) {
  for (int axis = 0; axis < a.axes(); ++axis) {
    if (a.stop[axis] <= b.start[axis] || b.stop[axis] <= a.start[axis]) return false;
  }
  return true;
}

// Throws because another box starts or ends at `cut`, which lies inside `owner`'s box.
[[noreturn]] void refuse_short_cut(std::span<const Owner> owners, const Owner& owner, int axis,
                                   std::int64_t cut) {
  for (const Owner& other : owners) {
    if (other.rank != owner.rank && overlap(*owner.box, *other.box)) refuse_overlap(owner, other);
  }
  const Owner& other = *std::ranges::find_if(
      owners, [&](const Owner& o) { return o.box->start[axis] == cut || o.box->stop[axis] == cut; });
  fail(inferring, ": rank ", other.rank, " owns ", *other.box, ", which cuts axis ", axis, " at ", cut,
       ", but rank ", owner.rank, " owns ", *owner.box,
       " across that cut; every cut must run through the whole grid, with no gap or overlap");
}

std::vector<std::int64_t> cuts_along(std::span<const Owner> owners, int axis) {
  std::vector<std::int64_t> cuts{0};
  for (const Owner& owner : owners) cuts.insert(cuts.end(), {owner.box->start[axis], owner.box->stop[axis]});
  std::ranges::sort(cuts);
  return {cuts.begin(), std::unique(cuts.begin(), cuts.end())};
}

}  // namespace

Decomposition infer_decomposition(std::span<const Box> boxes, const PerAxis<bool>& periodic) {
  Decomposition result;
  std::vector<Owner> owners;
  for (const Box& box : boxes) {
    const auto rank = static_cast<int>(&box - boxes.data());
    if (std::ranges::min(box.extents()) > 0) {
      owners.push_back({rank, &box});
    } else {
      result.idle.emplace(rank, box);
    }
  }
  if (owners.empty()) fail(inferring, ": every rank's box is empty; give some rank a cell");

  Index ranks;
  for (int axis = 0; axis < boxes.front().axes(); ++axis) {
    std::vector<std::int64_t> cuts = cuts_along(owners, axis);
    ranks.push_back(std::ssize(cuts) - 1);
    result.cuts.emplace_back(std::move(cuts));
  }
  check_cells(result.cells(), inferring);

  // Keyed by coordinates, since the cuts of a wrong decomposition can make far more slots than ranks.
  const auto row_major = [](const Index& a, const Index& b) {
    return std::ranges::lexicographical_compare(a, b);
  };
  std::map<Index, Owner, decltype(row_major)> placed;
  for (const Owner& owner : owners) {
    Index coords;
    for (int axis = 0; axis < ranks.size(); ++axis) {
      coords.push_back(result.along(axis).owner(owner.box->start[axis]));
      const std::int64_t next_cut = result.along(axis).owned(coords[axis]).stop;
      if (next_cut != owner.box->stop[axis]) refuse_short_cut(owners, owner, axis, next_cut);
    }
    if (const auto [entry, fresh] = placed.emplace(coords, owner); !fresh)
      refuse_overlap(entry->second, owner);
  }

  std::vector<int> rank_in_slot;
  for (const Index& coords : Box{Index::filled(ranks.size(), 0), ranks}) {
    const auto entry = placed.find(coords);
    if (entry == placed.end()) {
      fail(inferring, ": no rank owns ", result.box_at(coords),
           "; leave no gap, count cells from 0, and give stop as one past the last cell");
    }
    rank_in_slot.push_back(entry->second.rank);
  }
  auto map = std::make_shared<RankMap>(ranks, periodic);
  map->renumber(std::move(rank_in_slot), static_cast<int>(boxes.size()));
  result.map = std::move(map);
  return result;
}

}  // namespace haloport::detail
