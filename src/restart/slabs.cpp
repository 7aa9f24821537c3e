#include "restart/slabs.hpp"

#include "core/divided_up.hpp"
#include "redistribution/transfers_by_rank.hpp"

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

// Bounds the work space.
constexpr std::int64_t largest_slab = std::int64_t{32} << 20;
// Many ranks with less than a stripe each would fight for a parallel file system's locks. A few do no harm.
constexpr std::int64_t stripe_bytes = std::int64_t{1} << 20;
constexpr std::int64_t few_ranks = 8;

}  // namespace

SlabPlan::SlabPlan(Distribution field, std::span<const int> io_ranks, int rank)
    : field_(std::move(field)), file_(dense_whole(field_, Order::row_major)), rank_(rank) {
  const std::int64_t bytes = file_.axes.front().stride * extent(0);
  if (bytes == 0) {
    rounds_ = 0;
    return;
  }

  const std::int64_t ranks =
      std::min<std::int64_t>(std::ssize(io_ranks), std::max(few_ranks, bytes / stripe_bytes));
  const std::int64_t share = std::min(divided_up(bytes, ranks), largest_slab);
  // The last axis has the components, which stay together if they can.
  const auto most = [&] { return axis_ + 2 < file_.axes.size() ? share : largest_slab; };
  for (; axis_ + 1 < file_.axes.size() && file_.axes[axis_].stride > most(); ++axis_) slabs_ *= extent(axis_);
  const std::int64_t layer = file_.axes[axis_].stride;
  layers_ = even_share(extent(axis_),
                       std::min(divided_up(share, layer), std::max<std::int64_t>(largest_slab / layer, 1)));
  slabs_ *= divided_up(extent(axis_), layers_);
  rounds_ = divided_up(slabs_, ranks);
  // Evenly spaced ranks lie on as many nodes as can be.
  for (std::int64_t i = 0, count = divided_up(slabs_, rounds_); i < count; ++i)
    holders_.push_back(io_ranks[static_cast<std::size_t>(i * std::ssize(io_ranks) / count)]);
}

std::vector<Selection> SlabPlan::box_of(std::int64_t slab) const {
  std::vector<Selection> box(file_.axes.size());
  for (std::size_t axis = box.size(); axis-- > 0;) {
    const std::int64_t length = axis > axis_ ? extent(axis) : axis == axis_ ? layers_ : 1;
    const std::int64_t count = divided_up(extent(axis), length);
    const std::int64_t start = slab % count * length;
    box[axis] = {{start, std::min(start + length, extent(axis))}};
    slab /= count;
  }
  return box;
}

std::int64_t SlabPlan::offset_of(std::span<const Selection> box) const {
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < box.size(); ++axis)
    offset += box[axis][0].start * file_.axes[axis].stride;
  return offset;
}

std::optional<SlabPlan::Part> SlabPlan::part(std::int64_t round) const {
  const std::int64_t slab = (std::ranges::find(holders_, rank_) - holders_.begin()) * rounds_ + round;
  if (slab >= slabs_) return std::nullopt;
  const std::vector<Selection> box = box_of(slab);
  Part part{.slab = {},
            .offset = static_cast<std::uint64_t>(offset_of(box)),
            .bytes = static_cast<std::size_t>(length_of(box[axis_]) * file_.axes[axis_].stride)};
  // A single component has no dimension in the file.
  for (std::size_t axis = 0; axis < box.size() - (extent(box.size() - 1) == 1 ? 1 : 0); ++axis) {
    part.slab.start.push_back(static_cast<std::uint64_t>(box[axis][0].start));
    part.slab.count.push_back(static_cast<std::uint64_t>(length_of(box[axis])));
  }
  return part;
}

std::size_t SlabPlan::work_space() const {
  return std::ranges::count(holders_, rank_) > 0
             ? static_cast<std::size_t>(layers_ * file_.axes[axis_].stride)
             : 0;
}

ExchangePlan SlabPlan::plan(std::int64_t round, IoDirection direction, const PlanMemory& memory) const {
  Distribution window = file_;
  const Distribution& from = direction == IoDirection::write ? field_ : window;
  const Distribution& to = direction == IoDirection::write ? window : field_;
  TransfersByRank transfers;
  for (std::int64_t slab = round; slab < slabs_; slab += rounds_) {
    const std::vector<Selection> box = box_of(slab);
    window.ranks = {holders_[static_cast<std::size_t>(slab / rounds_)]};
    window.present = window.ranks[0] == rank_;
    window.origin = -offset_of(box);
    const auto owns_some = [](const DistributedAxis& axis, const Selection& indices) {
      return axis.indices.count(axis.coord, indices) > 0;
    };
    if (window.present || std::ranges::equal(field_.axes, box, owns_some))
      add_transfers(transfers, from, to, box);
  }
  mark_transposing(transfers, from, to);
  ExchangePlan plan = streamed_plan(std::move(transfers), rank_, memory);
  plan.most_peers = std::ssize(field_.ranks);
  return plan;
}

}  // namespace haloport::detail
