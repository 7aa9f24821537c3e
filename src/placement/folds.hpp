// Folding a grid into a box of a torus. Each machine axis is divided among the grid axes, as nested layers,
// and each grid axis follows a path through the box that its layers span. Snake, unfolded and accordion
// mappings are all special cases.
#pragma once

#include "placement/pattern.hpp"

#include <string_view>

namespace haloport::placement {

/// The nodes that folds may use.
struct NodeBox {
  Index corner;
  Index shape;
  PerAxis<bool> wraps;
  int slots = 1;
};

/// The layers that one grid axis has on one machine axis.
struct Share {
  int axis = 0;
  int layers = 1;
};

struct Fold {
  Index block;                 ///< the vertices on one node
  Table<Table<Share>> shares;  ///< of each machine axis, the innermost first
  double cost = 0;             ///< exact if the grid fills its layers
};

/// Up to `count` folds of different cost, the cheapest first, from about `steps` of searching.
Table<Fold> best_folds(const Pattern& pattern, const NodeBox& box, int count, double steps);

/// `machine` is the shape that `box` lies in.
Assignment lay_fold(const Pattern& pattern, const NodeBox& box, const Index& machine, const Fold& fold);

/// "snake", "no fold" or "fold".
std::string_view name_of(const Fold& fold);

}  // namespace haloport::placement
