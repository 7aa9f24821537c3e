// Fields on arrays that know their own shape, as Fortran's and NumPy's do.
#pragma once

#include "handles.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace haloport::bindings {

struct ArrayLayout {
  std::vector<std::int64_t> shape;
  std::vector<std::int64_t> strides;  ///< in elements
  int components_at = 0;              ///< how many of the grid's dimensions come before any others
  bool padded = false;                ///< whether the grid's dimensions may be longer than needed
};

/// The extents that a field with this spec has on this rank, without its components.
std::vector<std::int64_t> stored_extents(const Grid& grid, const FieldSpec& spec);
inline std::vector<std::int64_t> stored_extents(const IndexMap& map, const FieldSpec& /*spec*/) {
  return {map.size()};
}

std::vector<std::int64_t> stored_extents(const Block& block, const FieldSpec& spec);

/// The array gives the components and the strides. Throws unless its shape fits the rest of the spec.
template <class GridOrMap>
haloport_field field_on_array(const GridOrMap& grid, const ElementType& element, void* data,
                              const ArrayLayout& array, FieldSpec spec);

struct BlockArray {
  void* data = nullptr;
  ArrayLayout layout;
};

/// The same for an array for each block. The spec gives the components, since a rank may have no block.
haloport_field field_on_arrays(const BlockGrid& grid, const ElementType& element,
                               std::span<const BlockArray> arrays, const FieldSpec& spec);

/// For one layout that serves all of this rank's blocks. Throws unless each extent is what the largest block
/// needs, of this rank or of all, since a larger array usually means a wrong layout.
void check_fits_largest_block(const BlockGrid& grid, const ArrayLayout& array, const FieldSpec& spec);

/// "(3, 4)".
std::string shape_text(const std::vector<std::int64_t>& shape);

}  // namespace haloport::bindings
