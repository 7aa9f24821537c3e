// Everything about a field except its data.
#pragma once

#include "field/layout.hpp"
#include "grid/decomposition.hpp"

#include <haloport/element_type.hpp>
#include <haloport/grid.hpp>
#include <haloport/index_map.hpp>

#include <cstdint>
#include <string>

namespace haloport::detail {

struct FieldShape {
  Grid grid;
  std::shared_ptr<const Decomposition> points;  ///< who owns which of the field's points
  ElementType element;
  Layout layout;
  LocalBox local;                 ///< the owned points
  Index first_point;              ///< the global index of point 0 of `points`
  std::uint64_t fingerprint = 0;  ///< equal for fields that one plan can serve
  IndexMap map{};                 ///< in place of `grid`, `points`, `local` and `first_point`

  [[nodiscard]] const Comm& comm() const { return map ? map.comm() : grid.comm(); }
  /// These two tell apart the grids and index maps that fields live on.
  [[nodiscard]] std::uint64_t domain_fingerprint() const;
  [[nodiscard]] std::string domain_text() const;
};

}  // namespace haloport::detail
