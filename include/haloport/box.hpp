/// \file
#pragma once

#include <haloport/per_axis.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>

namespace haloport {

/// The cells from `start` up to, but without, `stop`. Use it as `Box` or `LocalBox`.
template <class Point>
struct BasicBox {
  Point start{};
  Point stop{};

  /// The number of axes.
  [[nodiscard]] constexpr int axes() const noexcept { return stop.size(); }

  /// The number of cells along an axis.
  [[nodiscard]] constexpr std::int64_t extent(int axis) const noexcept {
    return stop[axis] > start[axis] ? stop[axis] - start[axis] : 0;
  }

  /// The number of cells along each axis.
  [[nodiscard]] constexpr Index extents() const {
    Index all;
    for (int axis = 0; axis < axes(); ++axis) all.push_back(extent(axis));
    return all;
  }

  /// The number of cells.
  [[nodiscard]] constexpr std::int64_t volume() const noexcept {
    std::int64_t cells = axes() > 0 ? 1 : 0;
    for (int axis = 0; axis < axes(); ++axis) cells *= extent(axis);
    return cells;
  }

  /// Whether there is no cell.
  [[nodiscard]] constexpr bool empty() const noexcept { return volume() == 0; }

  /// Whether `cell` is one of the cells.
  [[nodiscard]] constexpr bool contains(const Point& cell) const noexcept {
    for (int axis = 0; axis < axes(); ++axis) {
      if (cell[axis] < start[axis] || cell[axis] >= stop[axis]) return false;
    }
    return axes() > 0 && cell.size() == axes();
  }

  friend constexpr bool operator==(const BasicBox&, const BasicBox&) = default;

  /// Visits the cells with the last axis running fastest.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Point;
    using difference_type = std::ptrdiff_t;

    constexpr Iterator() = default;
    constexpr Iterator(const BasicBox& box, std::int64_t left) : box_(&box), left_(left) {
      for (int axis = 0; axis < box.axes(); ++axis) at_.push_back(box.start[axis]);
    }

    constexpr const Point& operator*() const noexcept { return at_; }
    constexpr Iterator& operator++() noexcept {
      --left_;
      for (int axis = at_.size() - 1; axis >= 0 && ++at_[axis] == box_->stop[axis]; --axis) {
        at_[axis] = box_->start[axis];
      }
      return *this;
    }
    constexpr Iterator operator++(int) noexcept {
      Iterator before = *this;
      ++*this;
      return before;
    }
    constexpr bool operator==(const Iterator& other) const noexcept { return left_ == other.left_; }

   private:
    const BasicBox* box_ = nullptr;
    Point at_;
    std::int64_t left_ = 0;
  };

  /// The cells, for a range-based `for`.
  [[nodiscard]] constexpr Iterator begin() const { return {*this, volume()}; }
  [[nodiscard]] constexpr Iterator end() const { return {}; }
};

/// A box of global indices.
using Box = BasicBox<Index>;

/// A box of local indices: 0 is the first owned cell, and low ghosts are negative.
using LocalBox = BasicBox<LocalIndex>;

/// "[0, 32) x [16, 48)".
template <class Point>
std::string to_string(const BasicBox<Point>& box) {
  std::string text;
  for (int axis = 0; axis < box.axes(); ++axis) {
    text.append(axis > 0 ? " x [" : "[").append(std::to_string(box.start[axis]));
    text.append(", ").append(std::to_string(box.stop[axis])).append(")");
  }
  return text.empty() ? "nothing" : text;
}

}  // namespace haloport
