// Laying one axis of a grid through the part of a torus that it has been given.
#pragma once

#include "machine/table.hpp"

#include <compare>

namespace haloport::placement {

using namespace topology;

/// Some evenly spaced layers of one machine axis. Other grid axes fill the space between them, and are
/// mirrored in every other layer.
struct Layers {
  int count = 1;
  int spacing = 1;
  int ring = 0;  ///< the machine axis's extent if it wraps round, else 0

  friend auto operator<=>(const Layers&, const Layers&) = default;
};

struct Walk {
  Table<int> points;  ///< row-major in the box that the layers span
  double hops = 0;    ///< between all neighbours, as a mean over the positions between the layers
};

/// A short walk over `length` points of the box, which returns to its start if `closed`.
Walk shortest_walk(const Table<Layers>& box, int length, bool closed);

/// The mean hops between any two points of the box.
double mean_hops(const Table<Layers>& box);

}  // namespace haloport::placement
