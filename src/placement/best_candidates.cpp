#include "placement/loads.hpp"
#include "placement/search.hpp"

#include <algorithm>

namespace haloport::placement {

namespace {

// Large grids get no local search, so keeping more than the best would only take memory.
int leaders_kept(int vertices) { return vertices <= 1 << 15 ? 6 : 1; }

// Costs that differ by less than this fraction differ only by rounding.
constexpr double rounding = 1e-9;

void relieve_overfull(const Model& model, Assignment& nodes) {
  Table<int> held(model.nodes());
  Table<int> homeless;
  for (int vertex = 0; vertex < nodes.count(); ++vertex) {
    if (++held[nodes[vertex]] > model.slots(nodes[vertex])) homeless.push_back(vertex);
  }
  std::ranges::stable_sort(homeless, {}, [&](int vertex) { return nodes[vertex]; });
  int node = 0;
  for (const int vertex : homeless) {
    while (held[node] >= model.slots(node)) ++node;
    nodes[vertex] = node;
    ++held[node];
  }
}

// Shifts periodic axes and mirrors the others, so that a vertex on `pinned_node` becomes vertex 0.
bool turn_grid_home(const Pattern& pattern, int home, Assignment& nodes) {
  const Index& ranks = pattern.ranks;
  for (int vertex = 0; vertex < nodes.count(); ++vertex) {
    if (nodes[vertex] != home) continue;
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

void bring_home(const Problem& problem, Assignment& nodes) {
  const int home = problem.home;
  const int away = nodes[0];
  if (home < 0 || away == home || turn_grid_home(problem.pattern, home, nodes)) return;
  const Model& model = problem.model;
  if (!model.torus() && model.slots(home) == model.slots(away) && model.distance(home, away) == 1) {
    for (int& node : nodes) node = node == home ? away : node == away ? home : node;
    return;
  }
  if (std::ranges::count(nodes, home) == model.slots(home)) *std::ranges::find(nodes, home) = away;
  nodes[0] = home;
}

}  // namespace

BestCandidates::BestCandidates(const Problem& problem)
    : problem_(problem), bound_(least_between_nodes(problem.pattern, problem.model)) {}

void BestCandidates::offer(Assignment nodes, std::string_view strategy) {
  relieve_overfull(problem_.model, nodes);
  bring_home(problem_, nodes);
  const double cost = cost_of(problem_.pattern, problem_.model, nodes);
  const auto place = std::ranges::find_if(
      leaders_, [&](const Candidate& leader) { return cost <= leader.cost * (1 + rounding); });
  if (place != leaders_.end() && cost >= place->cost * (1 - rounding)) return;
  leaders_.insert(place, {std::move(nodes), cost, std::string(strategy)});
  if (leaders_.count() > leaders_kept(problem_.pattern.size())) leaders_.pop_back();
}

bool BestCandidates::settled() const { return leaders_[0].cost <= bound_ * (1 + rounding); }

int BestCandidates::allowance(int most) const {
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
    if (!candidates.settled()) strategy(problem, candidates);
  }
  return candidates.leaders()[0];
}

Assignment fill_nodes(const Model& model, const Table<int>& nodes, const Table<int>& vertices) {
  Assignment poured(vertices.count());
  int next = 0;
  for (const int node : nodes) {
    for (const int stop = std::min(vertices.count(), next + model.slots(node)); next < stop; ++next)
      poured[vertices[next]] = node;
  }
  return poured;
}

}  // namespace haloport::placement
