// Choosing the process grid for the domain and the machine together.
#include "core/checks.hpp"
#include "placement/choose_ranks.hpp"
#include "placement/loads.hpp"
#include "placement/plan.hpp"
#include "placement/search.hpp"

#include <algorithm>
#include <set>

namespace haloport::placement {

using namespace detail;

namespace {

// The cost of packing a byte, in hops. Without it a grid of thin slices could win by a tiny saving on the
// network, though it packs far more.
constexpr double packing = 0.25;

// The most ranks, up to `slots`, that the grid can have.
int usable_ranks(int slots, int fixed, const PlacementSpec& spec) {
  if (std::ranges::count(spec.ranks, 0) == 0) return fixed;
  if (!spec.divide) return slots / fixed * fixed;
  std::set<std::int64_t> products{fixed};
  for (int axis = 0; axis < spec.ranks.size(); ++axis) {
    if (spec.ranks[axis] != 0) continue;
    const std::set<std::int64_t> before = products;
    for (std::int64_t parts = 2; parts <= std::min<std::int64_t>(spec.cells[axis], slots); ++parts) {
      if (spec.cells[axis] % parts != 0) continue;
      for (auto product = before.begin(); product != before.end() && *product * parts <= slots; ++product)
        products.insert(*product * parts);
    }
  }
  return static_cast<int>(*products.rbegin());
}

int grid_size(const Model& model, const PlacementSpec& spec, std::string_view call, std::string_view holder) {
  Index fixed = spec.ranks;
  std::ranges::replace(fixed, 0, 1);
  const std::int64_t least = checked_product(fixed).value_or(max_machine_ranks + 1);
  if (std::ranges::min(fixed) > 0 && least > model.slots() && !model.warning.empty()) {
    fail(call, ": a ", shape_text(spec.ranks), " process grid does not fit in ",
         counted(model.slots(), "slot"), ": ", model.warning);
  }
  if (!spec.leave_out || std::ranges::min(fixed) < 0 || least > model.slots()) {
    check_fit(model.slots(), spec.ranks, call, holder);
    return model.slots();
  }
  return usable_ranks(model.slots(), static_cast<int>(least), spec);
}

// Without cells the domain is a cube, in which a face grows with the ranks across it.
Pattern pattern_for(PlacementSpec spec, const Index& ranks) {
  spec.ranks = ranks;
  Pattern pattern = Pattern::of(spec);
  for (int axis = 0; axis < ranks.size() && spec.cells.empty() && spec.traffic == Traffic::halo; ++axis)
    pattern.weight[axis] *= static_cast<double>(ranks[axis]);
  return pattern;
}

// Sorts the shapes by their lower bounds, and runs a quick search on those that could still win.
Index cheapest_shape(const Model& model, const PlacementSpec& spec, const Table<Index>& shapes) {
  Table<std::pair<double, int>> bounds;
  for (int i = 0; i < shapes.count(); ++i) {
    const Pattern pattern = pattern_for(spec, shapes[i]);
    // In single precision, so that rounding does not undo the order among equals.
    bounds.emplace_back(static_cast<float>(packing * pattern.total() + least_between_nodes(pattern, model)),
                        i);
  }
  std::ranges::sort(bounds);
  const auto searches = static_cast<int>(std::clamp(3e6 * spec.effort / volume_of(shapes[0]), 2.0, 24.0));
  double least = std::numeric_limits<double>::infinity();
  int best = 0;
  for (int i = 0; i < std::min(searches, bounds.count()) && bounds[i].first < least; ++i) {
    const Pattern pattern = pattern_for(spec, shapes[bounds[i].second]);
    const Candidate found = search({.pattern = pattern,
                                    .model = model,
                                    .order = spec.numbering,
                                    .effort = spec.effort / 100,
                                    .seed = spec.seed});
    if (const double cost = packing * pattern.total() + found.cost; cost < least) {
      least = cost * (1 - 1e-6);
      best = bounds[i].second;
    }
  }
  return shapes[best];
}

}  // namespace

Index choose_grid(const Model& model, const PlacementSpec& spec, std::string_view call,
                  std::string_view holder) {
  const int size = grid_size(model, spec, call, holder);
  const double slots = model.most_slots();
  const double steps_for_bound = 20 * std::min(slots * slots, 4e6) + 30.0 * model.nodes();
  const bool one_node = slots == model.slots();
  const int count =
      one_node ? 1 : static_cast<int>(std::clamp(2e8 * spec.effort / steps_for_bound, 4.0, 200.0));
  const Table<Index> shapes = best_shapes(size, spec.ranks, spec.cells, spec.divide, count);
  if (shapes.empty()) {
    fail(call, ": no grid of ", counted(size, "rank"), " divides ", shape_text(spec.cells), " cells",
         std::ranges::max(spec.ranks) > 0 ? " and keeps ranks " + shape_text(spec.ranks) : "",
         "; use another number of ranks, allow uneven parts, or let some ranks be left out");
  }
  return shapes.count() == 1 ? shapes[0] : cheapest_shape(model, spec, shapes);
}

}  // namespace haloport::placement
