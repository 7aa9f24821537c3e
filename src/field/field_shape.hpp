// Everything about a field except its data.
#pragma once

#include "field/layout.hpp"
#include "grid/decomposition.hpp"

#include <haloport/block_grid.hpp>
#include <haloport/element_type.hpp>
#include <haloport/grid.hpp>
#include <haloport/index_map.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace haloport::detail {

struct FieldShape;

/// Some points of one of a rank's blocks.
struct BlockPart {
  std::size_t block = 0;
  LocalBox points;
};

/// What a field on a `BlockGrid` has in place of one layout.
struct BlockShapes {
  BlockGrid grid;
  std::vector<std::shared_ptr<const FieldShape>>
      shapes{};                    ///< of this rank's blocks, shared where they are equal
  std::vector<BlockPart> owned{};  ///< each point of a seam only once
};

struct FieldShape {
  Grid grid;
  std::shared_ptr<const Decomposition> points;  ///< who owns which of the field's points
  ElementType element;
  Layout layout;
  LocalBox local;                 ///< the owned points
  Index first_point;              ///< the global index of point 0 of `points`
  std::uint64_t fingerprint = 0;  ///< equal for fields that one plan can serve
  IndexMap map{};                 ///< in place of `grid`, `points`, `local` and `first_point`
  /// Likewise. `layout` then gives only the spec, and the size of all blocks together. A single block has a
  /// layout and `local`, and nothing to live on.
  BlockShapes blocks{};

  [[nodiscard]] const Comm& comm() const;
  /// These two tell apart the grids and index maps that fields live on.
  [[nodiscard]] std::uint64_t domain_fingerprint() const;
  [[nodiscard]] std::string domain_text() const;
};

/// The indices of one array with all of the field's points, or with its entries in the order of their ids.
Box whole_box(const FieldShape& field);

/// Checks the sizes, and adds the fingerprint.
std::shared_ptr<const FieldShape> finished_shape(FieldShape shape);

/// The address of each of a field's arrays: one, or one for each block. `data` is what the field's `data()`
/// gives.
inline std::size_t array_count(const FieldShape& shape) {
  return shape.blocks.grid ? shape.blocks.shapes.size() : 1;
}
std::byte* array_address(const FieldShape& shape, const void* data, std::size_t array) noexcept;

}  // namespace haloport::detail
