// Schedules the annealing runs. The best start and temperature differ from problem to problem, so many get a
// short run, and the best of those get longer and longer ones.
#include "placement/annealer.hpp"
#include "placement/loads.hpp"

#include <algorithm>

namespace haloport::placement {

namespace {

// At an effort of 1: the partners evaluated in total, and the moves tried for one vertex.
constexpr double partners_weighed = 3e8;
constexpr double most_sweeps = 1e5;
constexpr int fewest_sweeps = 30;
constexpr int rounds = 3;

struct Trial {
  Candidate state;
  double temperature = 0;
};

}  // namespace

void offer_local_search(const Problem& problem, BestCandidates& candidates) {
  if (!Annealer::suits(problem)) return;
  const double sweep = static_cast<double>(problem.pattern.size()) * (Annealer::degree(problem.pattern) + 2);
  const double sweeps_in_round = problem.effort * std::min(partners_weighed / sweep, most_sweeps) / rounds;
  if (sweeps_in_round < fewest_sweeps) return;

  Table<Trial> trials;
  for (const Candidate& candidate : candidates.best()) {
    for (const double temperature : {0.55, 1.0, 1.7}) {
      if (sweeps_in_round / (trials.count() + 1) >= fewest_sweeps)
        trials.push_back(
            {{candidate.nodes, candidate.cost, candidate.strategy + " and local search"}, temperature});
    }
  }
  const Annealer annealer(problem);
  std::uint64_t seed = problem.seed << 16;
  for (int round = 0; round < rounds; ++round) {
    for (Trial& trial : trials) {
      if (candidates.at_lower_bound()) return;
      Candidate& state = trial.state;
      state.nodes = annealer.run(state.nodes, trial.temperature,
                                 static_cast<int>(sweeps_in_round / trials.count()), ++seed);
      state.cost = cost_of(problem.pattern, problem.model, state.nodes);
      candidates.offer(state.nodes, state.strategy);
    }
    std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.state.cost; });
    trials.resize((trials.size() + 3) / 4);
  }
}

}  // namespace haloport::placement
