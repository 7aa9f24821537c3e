// Who sends how much to whom in a process grid. Its ranks count row-major, and are called vertices here to
// tell them from the launcher's ranks.
#pragma once

#include "core/function_ref.hpp"
#include "machine/model.hpp"

#include <haloport/placement.hpp>

namespace haloport::placement {

using namespace topology;

/// The node of each vertex.
using Assignment = Table<int>;

/// A line of vertices along one axis, and the bytes between each pair that communicates.
struct Line {
  int first = 0;
  int stride = 1;
  int length = 1;
  bool closed = false;  ///< whether the last talks to the first
  double weight = 0;
};

struct Pattern {
  Index ranks;
  PerAxis<bool> periodic;
  Traffic traffic = Traffic::halo;
  Table<double> weight;  ///< per axis, the mean bytes between two partners; the search uses this
  Index uneven_cells;    ///< the cells, if faces differ in size; exact costs use this

  /// From a spec with one entry per axis, and with all ranks chosen.
  static Pattern of(const PlacementSpec& spec);

  [[nodiscard]] int axes() const { return ranks.size(); }
  [[nodiscard]] int size() const;
  /// The pairs that talk in one line along an axis.
  [[nodiscard]] double pairs_in_line(int axis) const;
  /// The bytes between all pairs.
  [[nodiscard]] double total() const;
  /// The least weight of a line along an axis.
  [[nodiscard]] double least_weight(int axis) const;
  /// The pattern between blocks of vertices.
  [[nodiscard]] Pattern between_blocks(const Index& block) const;

  /// Skips axes without traffic.
  void for_each_line(detail::FunctionRef<void(const Line&)> visit) const;
};

/// The vertex that a program calls `rank`.
int vertex_of(const Index& ranks, Order order, int rank);

}  // namespace haloport::placement
