// The cost of an assignment, and lower bounds on it.
#pragma once

#include "placement/pattern.hpp"

namespace haloport::placement {

/// Bytes times hops.
double cost_of(const Pattern& pattern, const Model& model, const Assignment& nodes);

Loads loads_of(const Pattern& pattern, const Model& model, const Assignment& nodes);

/// The bytes that must leave nodes, which is a lower bound on the cost.
double least_between_nodes(const Pattern& pattern, const Model& model);

/// As `least_between_nodes`, plus what must cross each level of switches.
double least_cost(const Pattern& pattern, const Model& model);

}  // namespace haloport::placement
