// Who owns the points of a field whose values lie between cells. Point i is the low face of cell i.
#pragma once

#include "grid/decomposition.hpp"

#include <haloport/field_spec.hpp>

#include <string>

namespace haloport::detail {

/// One axis of a field.
struct Stagger {
  Stagger(const Decomposition& grid, const FieldSpec& spec, int axis);

  /// The first point that belongs to `cell` or to a later one. Cuts of the cells become cuts of the points.
  [[nodiscard]] std::int64_t cut(std::int64_t cell) const {
    if (extra == 0) return cell;
    if (!periodic && (cell == 0 || cell == cells)) return cell == 0 ? 0 : cell + 1;
    return owns_high ? cell + 1 : cell;
  }
  [[nodiscard]] Interval points(const Interval& of_cells) const {
    return {cut(of_cells.start), cut(of_cells.stop)};
  }

  std::int64_t cells;
  std::int64_t extra;  ///< faces beyond the number of cells that a rank stores: 1 if staggered
  bool periodic;
  bool owns_high;
};

// These need specs with one entry per axis.

bool is_staggered(const FieldSpec& spec);
bool staggered_alike(const FieldSpec& a, const FieldSpec& b);
/// "cell centres", or "the low faces on axes (0, 2)".
std::string staggering_text(const FieldSpec& spec);

Box owned_points(const Decomposition& grid, const FieldSpec& spec, const Box& cells);
/// 1 on a periodic axis whose cells own their high faces, and else 0.
Index first_points(const Decomposition& grid, const FieldSpec& spec);
/// Who owns which points, with indices counted from `first_points`.
Decomposition decomposition_of_points(const Decomposition& grid, const FieldSpec& spec);

}  // namespace haloport::detail
