#pragma once

#include <haloport/placement.hpp>

#include <string>

namespace haloport::cli {

/// A placement, and what it asks of the network.
struct Rated {
  Placement placement;
  Loads loads;
};

/// An SVG document with two placements of one grid: a square for each rank, in its node's colour, and a mark
/// for each link that leaves a node.
std::string picture_of(const Rated& launched, const Rated& chosen, const PlacementSpec& spec);

}  // namespace haloport::cli
