#include "grid/blocks/images.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

Position& along(Image& point, std::int64_t axis) { return point.at[static_cast<std::size_t>(axis)]; }
const Position& along(const Image& point, std::int64_t axis) {
  return point.at[static_cast<std::size_t>(axis)];
}

std::int64_t seam_of(const Junction& junction) {
  return junction.patch.start[junction.axis] +
         (junction.side == Side::low ? junction.overlap : -junction.overlap);
}

bool turned_alike(const Image& a, const Image& b) {
  return std::ranges::equal(
      a.at, b.at, [](const Position& x, const Position& y) { return x.axis == y.axis && x.sign == y.sign; });
}

}  // namespace

// Of the two faces at the ends of a periodic axis, the result has the one that its cell owns.
void PointFinder::wrap(Image& point) {
  const Tile& tile = domain_->tile(point.tile);
  const std::int64_t least = owned_face_ == Side::low ? 0 : 1;
  for (int axis = 0; axis < axes(); ++axis) {
    const std::int64_t period = 2 * tile.cells[axis];
    Position& position = along(point, axis);
    while (tile.periodic[axis] && less(position, least)) position.offset += period;
    while (tile.periodic[axis] && !less(position, least + period)) position.offset -= period;
  }
}

int PointFinder::outside(const Image& point, int axis) {
  return less(along(point, axis), 0)                                              ? -1
         : greater(along(point, axis), 2 * domain_->tile(point.tile).cells[axis]) ? 1
                                                                                  : 0;
}

// A patch that reaches an edge of its face goes on beyond it, for the corners.
bool PointFinder::on_patch(const Image& point, const Junction& junction) {
  const Index& cells = domain_->tile(point.tile).cells;
  for (int axis = 0; axis < axes(); ++axis) {
    if (axis == junction.axis) continue;
    if (junction.patch.start[axis] > 0 && less(along(point, axis), junction.patch.start[axis])) return false;
    if (junction.patch.stop[axis] < 2 * cells[axis] && greater(along(point, axis), junction.patch.stop[axis]))
      return false;
  }
  return true;
}

Image PointFinder::across(const Image& point, const Junction& junction) {
  Image image{junction.other_tile};
  for (int axis = 0; axis < axes(); ++axis) {
    const auto& [offset, box_axis, step, sign] = along(point, axis);
    const std::int64_t turn = junction.signs[axis];
    along(image, junction.axes[axis]) = {turn * offset + junction.shift[axis], box_axis,
                                         static_cast<std::int8_t>(turn * step),
                                         static_cast<std::int8_t>(turn * sign)};
  }
  wrap(image);
  return image;
}

bool PointFinder::coincide(const Image& a, const Image& b) {
  for (int axis = 0; a.tile == b.tile && axis < axes(); ++axis) {
    // A face and a centre never meet, and comparing them would only split the part.
    if ((along(a, axis).offset - along(b, axis).offset) % 2 != 0) return false;
  }
  for (int axis = 0; a.tile == b.tile && axis < axes(); ++axis) {
    if (!equal(along(a, axis), along(b, axis))) return false;
  }
  return a.tile == b.tile;
}

// A corner lies beyond several faces. It has a place only if all ways that lead to one agree.
auto PointFinder::enter(Image& point) -> Arrival {
  wrap(point);
  ways_.assign(1, point);
  std::optional<Image> inside;
  std::optional<Image> beyond_wall;
  for (std::size_t next = 0; next < ways_.size(); ++next) {
    const Image here = ways_[next];
    bool is_inside = true;
    bool crosses = false;
    for (int axis = 0; axis < axes(); ++axis) is_inside &= outside(here, axis) == 0;
    for (const Junction& junction :
         is_inside ? std::span<const Junction>() : domain_->tile(here.tile).junctions) {
      if (outside(here, junction.axis) != (junction.side == Side::low ? -1 : 1) || !on_patch(here, junction))
        continue;
      crosses = true;
      if (const Image there = across(here, junction); std::ranges::count(ways_, there) == 0)
        ways_.push_back(there);
    }
    if (!is_inside && !crosses && !beyond_wall) beyond_wall = here;
    if (is_inside && inside) {
      find_twins(*inside);
      if (std::ranges::none_of(
              twins_, [&](const Image& twin) { return turned_alike(twin, here) && coincide(twin, here); }))
        return Arrival::nowhere;
    }
    if (is_inside && !inside) inside = here;
  }
  point = inside.value_or(beyond_wall.value_or(point));
  return inside ? Arrival::inside : beyond_wall ? Arrival::beyond_wall : Arrival::nowhere;
}

void PointFinder::find_twins(const Image& point) {
  twins_.assign(1, point);
  for (std::size_t next = 0; next < twins_.size() && !domain_->tile(point.tile).junctions.empty(); ++next)
    add_twins_across_seams(twins_[next], 0);
}

// A point at the end of a periodic axis also touches the patches at its other end.
void PointFinder::add_twins_across_seams(Image point, int from_axis) {
  const Tile& tile = domain_->tile(point.tile);
  for (const Junction& junction : tile.junctions) {
    const std::int64_t seam = seam_of(junction);
    const Position& depth = along(point, junction.axis);
    if (junction.overlap == 0 && depth.offset % 2 != 0) continue;
    if (!within(depth, seam - junction.overlap, seam + junction.overlap) || !on_patch(point, junction))
      continue;
    const Image twin = across(point, junction);
    if (std::ranges::none_of(twins_, [&](const Image& known) { return coincide(known, twin); }))
      twins_.push_back(twin);
  }
  for (int axis = from_axis; axis < axes(); ++axis) {
    const std::int64_t period = 2 * tile.cells[axis];
    const std::int64_t end = owned_face_ == Side::low ? 0 : period;
    if (!tile.periodic[axis] || along(point, axis).offset % 2 != 0 || !within(along(point, axis), end, end))
      continue;
    Image other_end = point;
    along(other_end, axis).offset += period - 2 * end;
    add_twins_across_seams(other_end, axis + 1);
  }
}

bool PointFinder::lies_beyond_seam(const Image& point) {
  return std::ranges::any_of(domain_->tile(point.tile).junctions, [&](const Junction& junction) {
    const std::int64_t face = junction.patch.start[junction.axis];
    return junction.overlap > 0 && within(along(point, junction.axis), face, face) &&
           on_patch(point, junction);
  });
}

std::optional<StoredPoint> PointFinder::holder(const BlockIndex& blocks, Image point) {
  wrap(point);
  const Tile& tile = domain_->tile(point.tile);
  unsigned faces = 0;
  for (int axis = 0; axis < axes(); ++axis) faces |= along(point, axis).offset % 2 == 0 ? 1U << axis : 0;
  // Each subset of those axes stands for a cell that touches the point: the other one along them.
  for (unsigned others = 0;; others = (others - faces) & faces) {
    Image stored = point;
    Image cell = point;
    for (int axis = 0; axis < axes(); ++axis) {
      if ((faces >> axis & 1) == 0) continue;
      along(cell, axis).offset += ((others >> axis & 1) == 0) == (owned_face_ == Side::low) ? 1 : -1;
      const std::int64_t back = tile.periodic[axis] ? 2 * tile.cells[axis] * outside(cell, axis) : 0;
      along(cell, axis).offset -= back;
      along(stored, axis).offset -= back;
    }
    if (const std::optional<std::size_t> block = blocks.at(*this, cell)) return StoredPoint{*block, stored};
    if (others == faces) return std::nullopt;
  }
}

// The lowest tile owns a point of a seam, and within a tile the image that comes first with the last axis
// slowest.
bool PointFinder::precedes(const StoredPoint& a, const StoredPoint& b) {
  if (a.beyond_seam != b.beyond_seam || a.image.tile != b.image.tile)
    return std::pair(a.beyond_seam, a.image.tile) < std::pair(b.beyond_seam, b.image.tile);
  Image first = a.image;
  Image second = b.image;
  wrap(first);
  wrap(second);
  for (int axis = axes(); axis-- > 0;) {
    if (!equal(along(first, axis), along(second, axis))) return less(along(first, axis), along(second, axis));
  }
  return false;
}

std::span<const StoredPoint> PointFinder::holders(const BlockIndex& blocks, const Image& point) {
  Image given = point;
  wrap(given);
  find_twins(given);
  holders_.clear();
  for (const Image& twin : twins_) {
    std::optional<StoredPoint> stored = holder(blocks, twin);
    if (!stored) continue;
    stored->is_given = &twin == twins_.data();
    stored->beyond_seam = twins_.size() > 1 && lies_beyond_seam(twin);
    holders_.insert(
        std::ranges::find_if(holders_, [&](const StoredPoint& known) { return precedes(*stored, known); }),
        *stored);
  }
  return holders_;
}

}  // namespace haloport::detail
