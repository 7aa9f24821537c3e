// The entries of an index map in the order of their ids. Both calls are collective over the map's ranks.
#pragma once

#include "comm/agreement.hpp"
#include "field/field_shape.hpp"

#include <haloport/redistribution.hpp>

#include <string>

namespace haloport::detail {

/// A grid of one axis, whose cell k stands for the k-th least id of the field's map. It settles the
/// agreement.
const Grid& line_of_ids(const FieldShape& field, Agreement& agreement);

/// Copies the array's owned entries to `sorted`, a field on that grid, or from there to all entries but the
/// ghosts.
void move_by_id(const ArrayRef& array, const FieldShape& field, const AnyField& sorted, bool loading,
                const std::string& call);

}  // namespace haloport::detail
