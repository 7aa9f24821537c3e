// The ranks whose cells the ghosts of one rank can reach.
#pragma once

#include "grid/decomposition.hpp"
#include "halo/cartesian/field_map.hpp"

#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

class Neighbourhood {
 public:
  /// `coords` are those of a rank that owns cells.
  Neighbourhood(const Decomposition& decomposition, const Index& coords, std::span<const FieldMap> fields,
                Stencil stencil);

  /// The coordinates within reach along one axis, this rank's first.
  [[nodiscard]] std::span<const std::int64_t> along(int axis) const { return near_(axis); }
  /// The coordinates of the other ranks within reach that differ only on these axes, in ascending order.
  [[nodiscard]] std::vector<Index> peers(const Index& axes) const;
  /// Where a peer lies, the shorter way round: "high side of axis 0".
  [[nodiscard]] std::string label_of(const Index& peer) const;

  const Decomposition& grid;
  Index here;
  Index reaching;  ///< the axes with ghosts to fill, from the fastest on the wire to the slowest

 private:
  ByAxis<std::vector<std::int64_t>> near_;
  bool corners_;
};

/// The axes from the fastest in memory to the slowest.
Index fastest_first(const Nesting& nesting, int axes);

}  // namespace haloport::detail
