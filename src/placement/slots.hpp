// The second step of a placement: which of its node's slots each vertex gets.
#pragma once

#include "placement/search.hpp"

namespace haloport::placement {

/// The slot of each vertex. A node's vertices keep their launch order, unless it has several NUMA domains
/// and another order sends less between those and between its packages.
Table<int> assign_slots(const Problem& problem, const Assignment& nodes);

/// The bytes between the NUMA domains of each node, in all.
double between_domains(const Pattern& pattern, const Model& model, const Table<int>& slots);

}  // namespace haloport::placement
