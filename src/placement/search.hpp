// The search for an assignment: each strategy offers candidates, and BestCandidates keeps the cheapest.
#pragma once

#include "placement/pattern.hpp"

#include <string>
#include <string_view>

namespace haloport::placement {

struct Problem {
  const Pattern& pattern;
  const Model& model;
  Order order = Order::row_major;
  int pinned_node = -1;  ///< the node that vertex 0 must be on, if any
  double effort = 1;     ///< scales every bound on work
  std::uint64_t seed = 0;
};

struct Candidate {
  Assignment nodes;
  double cost = 0;
  std::string strategy;
};

/// Keeps the cheapest few candidates. Of equal ones it keeps the first.
class BestCandidates {
 public:
  explicit BestCandidates(const Problem& problem);

  /// Moves vertices off overfull nodes, and vertex 0 to `pinned_node`, and then scores the candidate.
  void offer(Assignment nodes, std::string_view strategy);

  /// Whether the best has reached the lower bound.
  [[nodiscard]] bool at_lower_bound() const;
  /// How many candidates a strategy that has up to `most` should build, given the size of the grid.
  [[nodiscard]] int budget(int most) const;
  /// The cheapest first.
  [[nodiscard]] const Table<Candidate>& best() const { return best_; }

 private:
  const Problem& problem_;
  double bound_;
  Table<Candidate> best_;
};

/// Runs every strategy that suits the machine.
Candidate search(const Problem& problem);

/// The assignment that fills `nodes`, one after another, with `vertices`.
Assignment fill_nodes(const Model& model, const Table<int>& nodes, const Table<int>& vertices);

/// One block for each node, and a search of its own for where the blocks go.
void offer_blocks(const Problem& problem, BestCandidates& candidates);
/// The best way to cut a cluster's grid into boxes, each of which fills a few equal nodes.
void offer_tiles(const Problem& problem, BestCandidates& candidates);
/// Slabs of whole nodes, cut into strips, cut into nodes.
void offer_strips(const Problem& problem, BestCandidates& candidates);
/// Halves of the grid on halves of the machine.
void offer_bisection(const Problem& problem, BestCandidates& candidates);
/// Snakes, no-folds and folds on a torus, and the same after stretching the grid to a shape that folds.
void offer_folds(const Problem& problem, BestCandidates& candidates);
/// Anneals the best candidates so far.
void offer_local_search(const Problem& problem, BestCandidates& candidates);

/// Up to `count` shapes of block that fit `slots` and cover the grid with at most `nodes`; those with the
/// least traffic between them first.
Table<Index> block_shapes(const Pattern& pattern, int slots, int nodes, int count);

/// From the node of each block to the node of each vertex.
Assignment expand_blocks(const Index& ranks, const Index& block, const Assignment& of_block);

}  // namespace haloport::placement
