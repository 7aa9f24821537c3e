// Simulated annealing by swaps of two vertices, in integers.
#pragma once

#include "placement/search.hpp"

namespace haloport::placement {

/// What all runs on one problem share.
class Annealer {
 public:
  /// Whether the tables stay small.
  static bool suits(const Problem& problem);
  /// The number of partners of each vertex, which is the cost of evaluating one move.
  static int degree(const Pattern& pattern);

  explicit Annealer(const Problem& problem);

  /// Tries to move every vertex `sweeps` times, cooling from `temperature` times the mean weight of a link.
  /// Returns the best assignment at the end of any sweep.
  [[nodiscard]] Assignment run(const Assignment& start, double temperature, int sweeps,
                               std::uint64_t seed) const;

 private:
  template <class Hops>
  class Run;

  void list_partners();
  void tabulate_torus();
  void tabulate_tree();

  const Problem& problem_;
  int degree_;
  Table<int> partners_;       // `degree_` for each vertex; the vertex itself beyond a wall
  Table<int> weights_;        // of each of a vertex's partners
  Table<double> thresholds_;  // quantiles of the rise in cost that is accepted at temperature 1

  Table<int> label_;  // of each node: what `hops_` is indexed by
  Table<std::uint16_t> hops_;
  Table<int> adjacent_;  // on a torus, two nodes for each node and axis
};

}  // namespace haloport::placement
