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
/// ghost layer from the same rank become two repeats, so that a single loop copies both.
struct AxisRuns {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t length = 0;
  std::int64_t repeats = 1;
  std::int64_t from_step = 0;  ///< between repeats
  std::int64_t to_step = 0;
  std::int64_t from_pitch = 1;  ///< within a run: negative in a mirror, and 0 where an edge is repeated
  std::int64_t to_pitch = 1;

  std::complex<double> factor = 1;
  const Wall* mirror = nullptr;  ///< the wall whose signs apply, if any
  bool moves = false;            ///< false if each target is its own source
  bool outside = false;          ///< whether a star stencil counts the targets as ghosts

  /// For checkerboards: the global index of the first target's source, and whether the colour alternates.
  std::int64_t point = 0;
  bool alternates = true;

  /// The target points, mapped onto themselves.
  [[nodiscard]] AxisRuns targets() const {
    return {
        .from = to, .to = to, .length = length, .repeats = repeats, .from_step = to_step, .to_step = to_step};
  }
};

/// Intervals hold global indices, not wrapped at periodic ends. A `coord` must be of a rank that owns cells.
class AxisMap {
 public:
  /// Without `carry`, a `Wall::carried` is treated as `Wall::none`.
  AxisMap(const Decomposition& grid, const FieldSpec& field, const HaloSpec& halo, int axis, bool carry);

  /// The points that a rank can send: the owned ones, the ghosts at a carried wall, and, with a box stencil,
  /// the ghosts of an axis that is not exchanged.
  [[nodiscard]] Interval sendable(std::int64_t coord) const;
  /// The points of `sendable`, plus the ghosts that this plan fills.
  [[nodiscard]] Interval wanted(std::int64_t coord) const;
  /// The part of `wanted` that is copied from some rank's points, and not set by a constant or a callback.
  [[nodiscard]] Interval mapped(std::int64_t coord) const;
  /// The points that a star stencil does not count as ghosts: those of `sendable`, and shared faces.
  [[nodiscard]] Interval frame(std::int64_t coord) const;
  /// The wanted ghosts beyond a wall.
  [[nodiscard]] Interval beyond(std::int64_t coord, Side side) const;
  /// How many cells away the source of a ghost can be on one side.
  [[nodiscard]] std::int64_t reach(Side side) const;
  [[nodiscard]] const Wall& wall(Side side) const { return side == Side::low ? *low_.wall : *high_.wall; }

  /// The copies from `sendable(source)` to the ghosts of `target`.
  [[nodiscard]] std::vector<AxisRuns> moved(std::int64_t source, std::int64_t target) const;
  /// `points`, mapped onto themselves.
  [[nodiscard]] AxisRuns in_place(std::int64_t coord, const Interval& points) const;
  /// All of `sendable`, mapped onto itself.
  [[nodiscard]] std::vector<AxisRuns> sendable_in_place(std::int64_t coord) const;
  /// All of `mapped`, mapped onto itself.
  [[nodiscard]] std::vector<AxisRuns> filled(std::int64_t coord) const;

 private:
  struct End {
    const Wall* wall = nullptr;
    bool chosen = true;
    std::int64_t layers = 0;
    bool maps = false;  // whether the ghosts beyond this end are copies of some rank's points
    std::optional<std::int64_t> carried_along{};  // ghost layers that are sent with the owned points
  };

  [[nodiscard]] std::int64_t first_cell(std::int64_t coord) const { return cuts_->owned(coord).start; }
  [[nodiscard]] Interval outside(const Interval& points, Side side) const;
  // The sum of a ghost's index and that of its mirror image.
  [[nodiscard]] std::int64_t pivot(Side side) const;
  void add_shifted(const Interval& source, const Interval& ghosts, std::vector<AxisRuns>& found) const;
  void add_reflected(const Interval& source, const Interval& ghosts, Side side,
                     std::vector<AxisRuns>& found) const;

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

/// `coord`, followed by the other coordinates that own a cell within `width` of its cells.
std::vector<std::int64_t> coords_within(const AxisCuts& cuts, std::int64_t coord, std::int64_t width,
                                        bool periodic);

}  // namespace haloport::detail
