// Which points of a field each block has. Nothing here communicates.
#pragma once

#include "field/field_shape.hpp"
#include "grid/blocks/block_grid_state.hpp"

#include <string>
#include <vector>

namespace haloport::detail {

/// The points that a block stores apart from its ghosts: both faces of each cell along a staggered axis.
LocalBox frame_of(const Block& block, const PerAxis<bool>& staggered);

enum class SeamPoints {
  once,          ///< only in the block that owns them
  on_each_side,  ///< in one block on each side of the seam
};

/// The points of this rank's blocks, block by block. The spec has an entry of `staggered` for each axis.
std::vector<BlockPart> block_points(const BlockGridState& grid, const FieldSpec& spec, SeamPoints seams);

/// The indices of one array with all points: the tile, if there are several, and then as on a grid of the
/// largest tile.
Box whole_array(const DomainState& domain, const FieldSpec& spec);

/// Such as "a vector along axis 0, missing -9".
std::string quantity_text(const FieldSpec& spec);

/// The value for missing points in each component. Throws unless the element can hold it.
std::vector<std::byte> missing_cell(const FieldShape& field, std::string_view call);

}  // namespace haloport::detail
