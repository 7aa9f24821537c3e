// Applies a rule for single points to a whole box of them. The rule works on positions that are linear in the
// point. Where a comparison of two would differ within the box, the box shrinks to the part that agrees with
// its first point, and the other part is visited later.
#pragma once

#include "core/divided_up.hpp"

#include <haloport/box.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace haloport::detail {

/// A position in half cells, as a function of a point p of the box: `offset + 2 * step * p[axis]`.
struct Position {
  std::int64_t offset = 0;
  std::uint8_t axis = 0;
  std::int8_t step = 0;
  std::int8_t sign =
      1;  ///< whether a vector along the box's `axis` points up or down here. A mirror keeps it.

  friend bool operator==(const Position&, const Position&) = default;
};

/// Where the points of the box lie in a tile: a position for each of the tile's axes.
struct Image {
  int tile = 0;
  std::array<Position, max_axes> at{};

  friend bool operator==(const Image&, const Image&) = default;
};

/// The points of a tile as they are. `corner` is the index of point 0, and a staggered point is a cell's low
/// face.
inline Image image_in(int tile, const Index& corner, const PerAxis<bool>& staggered) {
  Image image{tile};
  for (int axis = 0; axis < corner.size(); ++axis)
    image.at[static_cast<std::size_t>(axis)] = {2 * corner[axis] + (staggered[axis] ? 0 : 1),
                                                static_cast<std::uint8_t>(axis), 1};
  return image;
}

class BoxSplitter {
 public:
  /// Calls `rule()` for parts that make up the box. When it has made its comparisons, `part()` is final.
  template <class Rule>
  void split(const LocalBox& box, const Rule& rule) {
    if (!box.empty()) rest_.push_back(box);
    while (!rest_.empty()) {
      part_ = rest_.back();
      rest_.pop_back();
      rule();
    }
  }

  [[nodiscard]] const LocalBox& part() const noexcept { return part_; }
  [[nodiscard]] int axes() const noexcept { return part_.axes(); }

  /// The position of the part's first point, and of its last.
  [[nodiscard]] std::int64_t first(const Position& a) const noexcept {
    return a.offset + 2 * a.step * part_.start[a.axis];
  }
  [[nodiscard]] std::int64_t last(const Position& a) const noexcept {
    return a.offset + 2 * a.step * (part_.stop[a.axis] - 1);
  }

  bool less(const Position& a, std::int64_t bound) {
    return is_negative(first(a) - bound, a.axis, 2 * a.step);
  }
  bool greater(const Position& a, std::int64_t bound) { return !less(a, bound + 1); }
  bool within(const Position& a, std::int64_t low, std::int64_t high) {
    return !less(a, low) && !greater(a, high);
  }
  bool equal(const Position& a, const Position& b) { return !less(a, b) && !less(b, a); }
  bool less(const Position& a, const Position& b) {
    if (a.axis == b.axis) return is_negative(first(a) - first(b), a.axis, 2 * (a.step - b.step));
    // Halving ends at the diagonal, where `b` is a constant.
    while (first(b) != last(b)) {
      const auto [least, most] = std::minmax({first(b), last(b)});
      if (std::max(first(a), last(a)) < least || std::min(first(a), last(a)) >= most) break;
      shrink(b.axis, part_.extent(b.axis) / 2);
    }
    return less(a, first(b));
  }

 private:
  bool is_negative(std::int64_t value, int axis, std::int64_t slope) {
    const bool negative = value < 0;
    if (negative != (value + slope * (part_.extent(axis) - 1) < 0))
      shrink(axis, negative ? divided_up(-value, slope) : value / -slope + 1);
    return negative;
  }

  void shrink(int axis, std::int64_t extent) {
    rest_.push_back(part_);
    part_.stop[axis] = rest_.back().start[axis] += extent;
  }

  LocalBox part_;
  std::vector<LocalBox> rest_;
};

}  // namespace haloport::detail
