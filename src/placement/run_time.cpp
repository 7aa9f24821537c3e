#include "placement/run_time.hpp"

#include "core/access.hpp"
#include "placement/loads.hpp"
#include "placement/plan.hpp"

#include <haloport/route.hpp>

#include <random>

namespace haloport::placement {

namespace {

// The whole job waits for this search, so it is shorter than that of `haloport plan`.
constexpr double effort_at_run_time = 0.1;
constexpr std::string_view job_holder = "the communicator";

double cost_of_order(const Model& model, PlacementSpec spec, const Renumbering& order) {
  // Without cells the domain is a cube, so that grids of different shapes can be compared.
  if (spec.cells.empty()) spec.cells = Index::filled(order.ranks.size(), volume_of(order.ranks));
  spec.ranks = order.ranks;
  Assignment nodes(volume_of(order.ranks));
  for (int rank = 0; rank < model.slots(); ++rank) {
    if (order.new_rank[rank] != no_rank)
      nodes[vertex_of(order.ranks, spec.numbering, order.new_rank[rank])] =
          model.node_of_slot(model.launch_slot(rank));
  }
  return cost_of(Pattern::of(spec), model, nodes);
}

}  // namespace

Index ranks_for_domain(int size, const PlacementSpec& spec, std::string_view call) {
  Model one_node;
  one_node.add_nodes(1, size);
  return choose_grid(one_node, spec, call, job_holder);
}

bool has_structure(const Machine& job) {
  const Model& model = detail::Access::state(job);
  return model.most_slots() < model.slots() || model.layout(model.node_of_slot(0)).numa.size() > 1;
}

Renumbering renumber(const Machine& job, PlacementSpec spec, std::string_view call) {
  const Model& model = detail::Access::state(job);
  spec.keep_first = true;
  spec.effort = effort_at_run_time;
  spec.ranks = choose_grid(model, spec, call, job_holder);
  const Plan plan = make_plan(job, spec);
  Renumbering order{spec.ranks, Table<int>(model.slots(), no_rank)};
  for (int rank = 0; rank < plan.slots.count(); ++rank)
    order.new_rank[model.launch_rank(plan.slots[vertex_of(spec.ranks, spec.numbering, rank)])] = rank;
  return order;
}

Saving saving_of_renumbering(const Machine& job, const PlacementSpec& spec) {
  constexpr std::string_view call = "describe";
  const Model& model = detail::Access::state(job);
  const Index ranks = ranks_for_domain(model.slots(), spec, call);
  const double now = cost_of_order(model, spec, in_order(ranks, model.slots()));
  if (now == 0) return {ranks};
  const Renumbering placed = renumber(job, spec, call);
  return {placed.ranks, 1 - cost_of_order(model, spec, placed) / now};
}

Renumbering in_order(const Index& ranks, int size) {
  Renumbering order{ranks, first_numbers(volume_of(ranks))};
  order.new_rank.resize(static_cast<std::size_t>(size), no_rank);
  return order;
}

Renumbering shuffled(const Index& ranks, int size, std::uint64_t seed) {
  for (const std::int64_t extent : ranks) seed = seed * 1000003 + static_cast<std::uint64_t>(extent);
  std::mt19937_64 random(seed);
  Renumbering order = in_order(ranks, size);
  // Sattolo's shuffle makes one cycle of the ranks from 1 on, so none keeps its number.
  int* const numbers = order.new_rank.data();
  for (std::size_t last = order.new_rank.size() - 1; last > 1; --last)
    std::swap(numbers[last], numbers[1 + random() % (last - 1)]);
  return order;
}

}  // namespace haloport::placement
