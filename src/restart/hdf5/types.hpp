// Haloport's elements and shapes as HDF5's types and spaces.
#pragma once

#include "restart/hdf5/id.hpp"
#include "restart/store.hpp"

#include <optional>
#include <vector>

namespace haloport::detail {

Id type_of(const Entry& entry);
std::optional<ElementType> element_of(hid_t type);
/// UTF-8 of any length, held by a `char*`.
Id text_type();

std::vector<hsize_t> sizes(const Extents& extents);
Id space_of(const Extents& shape);
Extents shape_of(hid_t space);

}  // namespace haloport::detail
