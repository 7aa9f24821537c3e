#include "placement/loads.hpp"
#include "placement/search.hpp"

#include <algorithm>

namespace haloport::placement {

namespace {

// Large grids get no local search, so keeping more than the best would only take memory.
int candidates_kept(int vertices) { return vertices <= 1 << 15 ? 6 : 1; }

// Costs that differ by less than this fraction differ only by rounding.
constexpr double rounding = 1e-9;

void relieve_overfull(const Model& model, Assignment& nodes) {
  Table<int> held(model.nodes());
  Table<int> displaced;
  for (int vertex = 0; vertex < nodes.count(); ++vertex) {
    if (++held[nodes[vertex]] > model.slots(nodes[vertex])) displaced.push_back(vertex);
  }
  std::ranges::stable_sort(displaced, {}, [&](int vertex) { return nodes[vertex]; });
  int node = 0;
  for (const int vertex : displaced) {
    while (held[node] >= model.slots(node)) ++node;
    nodes[vertex] = node;
    ++held[node];
  }
}

// Shifts periodic axes and mirrors the others, so that a vertex on `pinned_node` becomes vertex 0.
bool shift_grid_onto(const Pattern& pattern, int pinned_node, Assignment& nodes) {
  const Index& ranks = pattern.ranks;
  for (int vertex = 0; vertex < nodes.count(); ++vertex) {
    if (nodes[vertex] != pinned_node) continue;
    const Index origin = coords_in(ranks, vertex);
    const auto turns = [&](int axis) {
      return pattern.periodic[axis] || pattern.traffic == Traffic::transpose;
    };
    bool corner = true;
    for (int axis = 0; axis < ranks.size(); ++axis)
      corner = corner && (turns(axis) || origin[axis] == 0 || origin[axis] == ranks[axis] - 1);
    if (!corner) continue;

    Assignment turned;
    Index at = Index::filled(ranks.size(), 0);
    do {
      Index from = at;
      for (int axis = 0; axis < ranks.size(); ++axis)
        from[axis] =
            turns(axis) ? (origin[axis] + at[axis]) % ranks[axis] : std::abs(origin[axis] - at[axis]);
      turned.push_back(nodes[number_in(ranks, from)]);
    } while (advance(at, ranks));
    nodes = std::move(turned);
    return true;
  }
  return false;
}

void pin_first_vertex(const Problem& problem, Assignment& nodes) {
  const int pinned_node = problem.pinned_node;
  const int current_node = nodes[0];
  if (pinned_node < 0 || current_node == pinned_node || shift_grid_onto(problem.pattern, pinned_node, nodes))
    return;
  const Model& model = problem.model;
  if (!model.torus() && model.slots(pinned_node) == model.slots(current_node) &&
      model.distance(pinned_node, current_node) == 1) {
    for (int& node : nodes)
      node = node == pinned_node ? current_node : node == current_node ? pinned_node : node;
    return;
  }
  if (std::ranges::count(nodes, pinned_node) == model.slots(pinned_node))
    *std::ranges::find(nodes, pinned_node) = current_node;
  nodes[0] = pinned_node;
}

}  // namespace

BestCandidates::BestCandidates(const Problem& problem)
    : problem_(problem), bound_(least_between_nodes(problem.pattern, problem.model)) {}

void BestCandidates::offer(Assignment nodes, std::string_view strategy) {
  relieve_overfull(problem_.model, nodes);
  pin_first_vertex(problem_, nodes);
  const double cost = cost_of(problem_.pattern, problem_.model, nodes);
  const auto place = std::ranges::find_if(
      best_, [&](const Candidate& candidate) { return cost <= candidate.cost * (1 + rounding); });
  if (place != best_.end() && cost >= place->cost * (1 - rounding)) return;
  best_.insert(place, {std::move(nodes), cost, std::string(strategy)});
  if (best_.count() > candidates_kept(problem_.pattern.size())) best_.pop_back();
}

bool BestCandidates::at_lower_bound() const { return best_[0].cost <= bound_ * (1 + rounding); }

int BestCandidates::budget(int most) const {
  constexpr double vertices_built = 4e6;
  const double affordable = vertices_built * std::max(problem_.effort, 0.01) / problem_.pattern.size();
  return static_cast<int>(std::clamp<double>(affordable, std::min(most, 2), most));
}

Candidate search(const Problem& problem) {
  const Model& model = problem.model;
  Assignment launched(problem.pattern.size());
  for (int rank = 0; rank < launched.count(); ++rank)
    launched[vertex_of(problem.pattern.ranks, problem.order, rank)] =
        model.node_of_slot(model.launch_slot(rank));

  BestCandidates candidates(problem);
  candidates.offer(std::move(launched), "launch order");
  for (const auto strategy :
       {offer_folds, offer_blocks, offer_tiles, offer_strips, offer_bisection, offer_local_search}) {
    if (!candidates.at_lower_bound()) strategy(problem, candidates);
  }
  return candidates.best()[0];
}

Assignment fill_nodes(const Model& model, const Table<int>& nodes, const Table<int>& vertices) {
  Assignment assignment(vertices.count());
  int next = 0;
  for (const int node : nodes) {
    for (const int stop = std::min(vertices.count(), next + model.slots(node)); next < stop; ++next)
      assignment[vertices[next]] = node;
  }
  return assignment;
}

}  // namespace haloport::placement
