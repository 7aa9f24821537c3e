// The state behind a Placement, and the steps that make one.
#pragma once

#include "placement/pattern.hpp"

#include <string>
#include <string_view>

namespace haloport::placement {

struct Plan {
  Machine machine;
  Pattern pattern;
  Order order = Order::row_major;
  Table<int> slots;  ///< of each vertex
  std::string strategy;
};

/// Fills the entries of `spec.ranks` that are 0, for the domain and the machine together. The spec has one
/// entry per axis. Throws, naming `call` and the `holder` of the ranks, if no grid fits.
Index choose_grid(const Model& model, const PlacementSpec& spec, std::string_view call,
                  std::string_view holder);

/// For a spec whose ranks are all chosen, and fit.
Plan make_plan(const Machine& machine, const PlacementSpec& spec);

std::string launcher_file_text(const Plan& plan, LauncherFile format, int cores_per_rank);

}  // namespace haloport::placement
