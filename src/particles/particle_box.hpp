// Where a rank's box lies in space, and which ranks are near it. Nothing here communicates.
#pragma once

#include "grid/decomposition.hpp"
#include "particles/scan.hpp"

#include <cmath>
#include <vector>

namespace haloport::detail {

/// A coordinate of the process grid that is near this rank's, along one axis.
struct NearSlab {
  std::int64_t coord = 0;
  Interval cells;
  double shift = 0;  ///< whole periods, which make a position of this rank's an image near that slab
  Range reach;       ///< the slab, grown by the reach
};

struct ParticleAxis {
  /// Whether a position is one of the domain's, whose ends are rounded to T. One on a wall is.
  template <class T>
  [[nodiscard]] bool contains(T x) const noexcept {
    return x >= static_cast<T>(domain.low) &&
           (periodic ? x < static_cast<T>(domain.high) : x <= static_cast<T>(domain.high));
  }

  /// The image of a finite position that the domain contains. Rounding never takes it outside.
  template <class T>
  [[nodiscard]] T wrapped(T x) const noexcept {
    if (contains(x)) return x;
    const double period = domain.high - domain.low;
    const auto next = static_cast<T>(x < static_cast<T>(domain.low) ? x + period : x - period);
    if (contains(next)) return next;
    const auto rounded = static_cast<T>(far_image(x));
    return contains(rounded) ? rounded
                             : std::nextafter(static_cast<T>(domain.high), static_cast<T>(domain.low));
  }

  [[nodiscard]] double far_image(double x) const noexcept;

  Range domain;
  double reach = 0;
  bool periodic = false;
  CellScale cell;
  std::vector<NearSlab> near{};  ///< by shift, and then by coordinate
  std::size_t own = 0;           ///< this rank's place in `near`
};

class ParticleBox {
 public:
  /// Throws, naming `call`, on lengths that make no sense.
  ParticleBox(const Grid& grid, const ParticleSpec& spec, const std::string& call);

  [[nodiscard]] int axes() const noexcept { return static_cast<int>(axes_.size()); }
  [[nodiscard]] const ParticleAxis& along(int axis) const noexcept {
    return axes_[static_cast<std::size_t>(axis)];
  }
  [[nodiscard]] const Grid& grid() const noexcept { return grid_; }

  /// Positions within these ranges lie in this rank's cells. A few others may too.
  [[nodiscard]] std::span<const Range> inside(const ElementType& number) const noexcept {
    return for_type(inside_, number);
  }
  /// Those within these also have no image near any box.
  [[nodiscard]] std::span<const Range> interior(const ElementType& number) const noexcept {
    return for_type(interior_, number);
  }

  /// The rank of each combination of near slabs, with the last axis fastest. Empty if this rank has no cells.
  [[nodiscard]] std::span<const int> near_ranks() const noexcept { return near_ranks_; }
  /// The other ranks among those, in order. Each has this one among its own.
  [[nodiscard]] std::vector<int> neighbours() const;

  /// Throws unless the arrays hold positions on these axes.
  void check_positions(ParticleArrays positions, const char* call) const;
  /// Such as "(0.5, nan)".
  [[nodiscard]] std::string position_text(ParticleArrays positions, std::int64_t particle) const;
  /// The ends and the reach along each axis.
  [[nodiscard]] std::string text() const;

 private:
  using ByType = std::array<Ranges, 2>;  // for float, and for double

  [[nodiscard]] std::span<const Range> for_type(const ByType& both,
                                                const ElementType& number) const noexcept {
    return std::span(both[number.size == sizeof(float) ? 0 : 1]).first(axes_.size());
  }
  template <class T>
  void find_ranges(Ranges& inside, Ranges& interior) const;

  Grid grid_;
  std::vector<ParticleAxis> axes_;
  ByType inside_{};
  ByType interior_{};
  std::vector<int> near_ranks_;
};

}  // namespace haloport::detail
