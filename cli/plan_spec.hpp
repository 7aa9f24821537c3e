#pragma once

#include "commands.hpp"

#include <haloport/placement.hpp>

namespace haloport::cli {

/// Reads the options of `haloport plan` that describe the grid.
PlacementSpec spec_from(const PlanOptions& options);

}  // namespace haloport::cli
