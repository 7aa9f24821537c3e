// Wrapping and routing for particles that have gone no further than the next box. Which way one has gone
// cannot be predicted, so these use tables instead of branches.
#pragma once

#include "particles/particle_box.hpp"

#include <limits>

namespace haloport::detail {

template <class T>
class NearWrap {
 public:
  NearWrap() = default;
  explicit NearWrap(const ParticleAxis& axis) noexcept
      : low_(static_cast<T>(axis.domain.low)), high_(static_cast<T>(axis.domain.high)) {
    const double period = axis.periodic ? axis.domain.high - axis.domain.low : 0;
    steps_ = {-0.0, period, -period};
  }

  /// If `is_inside` holds for the result, that is `ParticleAxis::wrapped`.
  [[nodiscard]] T operator()(T x) const noexcept {
    return static_cast<T>(x + steps_[std::size_t{x < low_} + 2 * std::size_t{x >= high_}]);
  }
  [[nodiscard]] bool is_inside(T x) const noexcept { return x >= low_ && x < high_; }

 private:
  T low_ = 0;
  T high_ = 0;
  std::array<double, 3> steps_{};
};

template <class T>
std::array<NearWrap<T>, max_axes> near_wraps(const ParticleBox& box) noexcept {
  std::array<NearWrap<T>, max_axes> wraps{};
  for (int axis = 0; axis < box.axes(); ++axis)
    wraps[static_cast<std::size_t>(axis)] = NearWrap<T>(box.along(axis));
  return wraps;
}

/// What a cell along one axis adds to the place of its owner among a box's `near_ranks`.
class NearPlace {
 public:
  /// Beyond all places, also in a sum.
  static constexpr std::size_t far = std::numeric_limits<std::size_t>::max() / (2 * max_axes);

  NearPlace() = default;
  NearPlace(const ParticleAxis& axis, std::size_t stride) noexcept : cell_(axis.cell) {
    places_.fill(far);
    if (axis.near.empty()) return;
    const Interval own = axis.near[axis.own].cells;
    const std::int64_t cells = axis.cell.last + 1;
    const std::array touching{(own.start + cells - 1) % cells, own.stop % cells, own.start};
    for (std::size_t side = 0; side < slabs_.size(); ++side) {
      const auto has_it = [&](const NearSlab& slab) {
        return touching[side] >= slab.cells.start && touching[side] < slab.cells.stop;
      };
      const auto slab = std::ranges::find_if(axis.near, has_it);
      if (slab == axis.near.end()) continue;
      slabs_[side] = slab->cells;
      std::fill_n(&places_[std::size_t{1} << side], std::size_t{1} << side,
                  stride * static_cast<std::size_t>(slab - axis.near.begin()));
    }
  }

  [[nodiscard]] std::size_t own() const noexcept { return places_.back(); }
  [[nodiscard]] std::size_t operator()(double position) const noexcept {
    const std::int64_t cell = cell_(position);
    std::size_t in = 0;
    for (std::size_t side = 0; side < slabs_.size(); ++side)
      in |= std::size_t{static_cast<std::uint64_t>(cell - slabs_[side].start) <
                        static_cast<std::uint64_t>(slabs_[side].stop - slabs_[side].start)}
            << side;
    return places_[in];
  }

 private:
  CellScale cell_;
  std::array<Interval, 3> slabs_{};      // the one before this rank's, the one after it, and its own
  std::array<std::size_t, 8> places_{};  // by the bits of the slabs that have the cell
};

}  // namespace haloport::detail
