#pragma once

#include "commands.hpp"

#include <haloport/placement.hpp>

namespace haloport::cli {

/// Reads the options of `haloport plan` that describe the grid.
PlacementSpec spec_from(const PlanOptions& options);

/// The value of an option such as `--cells 32x32`.
Index numbers_from(std::string_view option, const std::string& text, std::string_view example);
/// The value of `--periodic`.
PerAxis<bool> periodic_from(const std::string& text);

}  // namespace haloport::cli
