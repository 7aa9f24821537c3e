// Which points of one rank are which ghosts of another, for one field along one axis.
#pragma once

#include "field/staggering.hpp"
#include "grid/decomposition.hpp"

#include <haloport/halo.hpp>

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

namespace haloport::detail {

/// `repeats` runs of `length` points, in the local indices of the source and of the target. A low and a high
/// ghost layer from one rank make one comb, so that a single loop copies both.
struct AxisRuns {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t length = 0;
  std::int64_t repeats = 1;
  std::int64_t from_step = 0;  ///< between teeth
  std::int64_t to_step = 0;
  std::int64_t from_pitch = 1;  ///< within a tooth: negative in a mirror, and 0 where an edge is repeated
  std::int64_t to_pitch = 1;

  std::complex<double> factor = 1;
  const Wall* mirror = nullptr;  ///< whose signs apply
  bool moves = false;            ///< whether the targets are other points than the sources
  bool outside = false;          ///< whether a star stencil counts the targets as ghosts

  /// The global index of the point whose value the first target gets, and whether the next gets another's.
  std::int64_t point = 0;
  bool alternates = true;

  /// The targets, staying where they are.
  [[nodiscard]] AxisRuns targets() const {
    return {
        .from = to, .to = to, .length = length, .repeats = repeats, .from_step = to_step, .to_step = to_step};
  }
};

/// Intervals are global, and not wrapped. Coordinates are those of ranks that own cells.
class AxisMap {
 public:
  /// Without `carry`, carried walls count as none.
  AxisMap(const Decomposition& grid, const FieldSpec& field, const HaloSpec& halo, int axis, bool carry);

  /// The owned points, and the ghosts that travel with them as they stand: carried ones, and under a box
  /// stencil those of an axis that is not chosen.
  [[nodiscard]] Interval home(std::int64_t coord) const;
  /// Those, and every ghost that is asked for.
  [[nodiscard]] Interval wanted(std::int64_t coord) const;
  /// Those of them that get the value of some rank's point.
  [[nodiscard]] Interval mapped(std::int64_t coord) const;
  /// The owned points and what else a star stencil does not count as ghosts: carried ones, and shared faces.
  [[nodiscard]] Interval frame(std::int64_t coord) const;
  /// The wanted ghosts beyond a wall.
  [[nodiscard]] Interval beyond(std::int64_t coord, Side side) const;
  /// How many cells away the source of a ghost can be on one side.
  [[nodiscard]] std::int64_t reach(Side side) const;
  [[nodiscard]] const Wall& wall(Side side) const { return side == Side::low ? *low_.wall : *high_.wall; }

  /// The target's ghosts that hold points of the source's home.
  [[nodiscard]] std::vector<AxisRuns> moved(std::int64_t source, std::int64_t target) const;
  /// Points that stay where they are.
  [[nodiscard]] AxisRuns staying(std::int64_t coord, const Interval& points) const;
  /// All of `home`, staying where it is.
  [[nodiscard]] std::vector<AxisRuns> at_home(std::int64_t coord) const;
  /// All of `mapped`, staying where it is.
  [[nodiscard]] std::vector<AxisRuns> filled(std::int64_t coord) const;

 private:
  struct End {
    const Wall* wall = nullptr;
    bool chosen = true;
    std::int64_t layers = 0;
    bool maps = false;  // whether ghosts beyond it hold some rank's points
    std::optional<std::int64_t>
        carried_along{};  // layers that travel with the owned points, a shared face too
  };

  [[nodiscard]] std::int64_t first_cell(std::int64_t coord) const { return cuts_->owned(coord).start; }
  [[nodiscard]] Interval outside(const Interval& points, Side side) const;
  // The sum of a ghost's index and that of its mirror image.
  [[nodiscard]] std::int64_t pivot(Side side) const;
  void add_shifted(const Interval& source, const Interval& ghosts, std::vector<AxisRuns>& runs) const;
  void add_reflected(const Interval& source, const Interval& ghosts, Side side,
                     std::vector<AxisRuns>& runs) const;

  const AxisCuts* cuts_;
  Stagger stagger_;
  Interval domain_;
  std::complex<double> factor_;
  End low_;
  End high_;
  bool chosen_;
  bool star_;
  bool checkerboard_;
};

/// The coordinates that own a cell within `width` of those of `coord`, which comes first.
std::vector<std::int64_t> coords_within(const AxisCuts& cuts, std::int64_t coord, std::int64_t width,
                                        bool periodic);

}  // namespace haloport::detail
