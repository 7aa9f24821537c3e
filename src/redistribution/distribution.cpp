#include "redistribution/distribution.hpp"

#include "core/reversed.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace haloport::detail {

Distribution dense_whole(const Distribution& like, Order order) {
  Distribution whole{.element = like.element};
  const std::size_t axes = like.axes.size() - 1;
  for (std::size_t axis = 0; axis <= axes; ++axis) {
    whole.axes.push_back(
        {.indices = AxisDistribution(std::vector<std::int64_t>{0, like.axes[axis].indices.extent()})});
    whole.nesting.push_back(order == Order::row_major || axis == axes ? axis : axes - 1 - axis);
  }
  auto stride = static_cast<std::int64_t>(like.element.size);
  for (const std::size_t axis : reversed(whole.nesting))
    whole.axes[axis].stride = std::exchange(stride, stride * whole.axes[axis].indices.extent());
  return whole;
}

std::vector<EvenPart> even_parts(const DistributedAxis& axis, const Selection& selection,
                                 std::int64_t longest) {
  std::vector<EvenPart> parts;
  const std::int64_t block = axis.indices.block();
  std::int64_t position = 0;
  for (const Interval& interval : selection) {
    const std::int64_t stop = axis.indices.before(axis.coord, interval.stop);
    for (std::int64_t local = axis.indices.before(axis.coord, interval.start); local < stop;) {
      const std::int64_t length =
          std::min({stop - local, longest, axis.tile_stride != 0 ? block - local % block : stop});
      const std::int64_t offset = axis.offset(local);
      if (!parts.empty() && parts.back().offset + parts.back().length * axis.stride == offset &&
          parts.back().length <= longest - length) {
        parts.back().length += length;
      } else {
        parts.push_back({offset, position, length});
      }
      local += length;
      position += length;
    }
  }
  return parts;
}

void assign_slots(Distribution& distribution, const RankMap& map, int rank) {
  const Index here = map.coords(rank);
  distribution.present = !here.empty();
  std::int64_t slots = 1;
  for (int axis = map.axes() - 1; axis >= 0; --axis) {
    DistributedAxis& along = distribution.axes[static_cast<std::size_t>(axis)];
    along.slot_step = std::exchange(slots, slots * map.ranks()[axis]);
    if (distribution.present) along.coord = here[axis];
  }
  distribution.ranks.reserve(static_cast<std::size_t>(slots));
  for (const Index& coords : Box{Index::filled(map.axes(), 0), map.ranks()})
    distribution.ranks.push_back(map.rank_at(coords));
}

Footprint::Footprint(const Distribution& distribution) : origin_(distribution.origin) {
  const auto empty = [](const DistributedAxis& axis) { return axis.count() == 0; };
  if (!distribution.present || std::ranges::any_of(distribution.axes, empty)) return;
  reach_ = static_cast<std::int64_t>(distribution.element.size);
  bool lattice = true;
  for (const DistributedAxis& axis : distribution.axes) {
    reach_ += axis.offset(axis.count() - 1);
    lattice &= axis.tile_stride == 0;
    if (axis.count() > 1) levels_.push_back({axis.stride, axis.count()});
  }
  levels_.push_back({1, static_cast<std::int64_t>(distribution.element.size)});
  if (!lattice) levels_ = {{1, reach_}};
}

bool Footprint::overlaps(const void* data, const Footprint& other, const void* other_data) const {
  if (reach_ == 0 || other.reach_ == 0) return false;
  const std::int64_t distance = (reinterpret_cast<std::intptr_t>(other_data) + other.origin_) -
                                (reinterpret_cast<std::intptr_t>(data) + origin_);
  return distance > -other.reach_ && distance < reach_ && may_overlap(levels_, other.levels_, distance);
}

std::string outline_text(const Distribution& distribution) {
  std::string text = concat(distribution.element);
  for (const DistributedAxis& axis : distribution.axes) {
    if (axis.indices.extent() == 1 && axis.indices.ranks() == 1 && axis.tile_stride == 0 &&
        &axis == &distribution.axes.back())
      break;  // one component
    text += concat(&axis == distribution.axes.data() ? ", " : " by ", axis.indices,
                   axis.first != 0 ? concat(" counted from ", axis.first) : "",
                   axis.tile_stride != 0 ? " as tiles" : "");
  }
  return text;
}

}  // namespace haloport::detail
