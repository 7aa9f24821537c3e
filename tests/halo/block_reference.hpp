// The definition of a halo on blocks, point by point. It shares no code with the planner.
#pragma once

#include "support/random.hpp"

#include <haloport/haloport.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace haloport::test {

/// A point of a tile in half cells, and where each of some frame's axes points there: 1 + the axis, with a
/// sign.
struct TilePoint {
  int tile = 0;
  Index at;
  Index frame;
};

/// A domain, and a description of it that does without contacts.
struct Geometry {
  Domain domain;
  /// All places within tiles that are this point. The first is the one that the point itself is, or is a
  /// ghost of. Empty beyond a wall or a corner.
  std::function<std::vector<TilePoint>(const TilePoint&, Side owned_face)> places;
  int periodic_axis = -1;
  /// Whether a place lies beyond a fold's seam.
  std::function<bool(const TilePoint&)> beyond_seam = [](const TilePoint& /*place*/) { return false; };
};

Geometry tripolar_geometry(const Index& cells, Pivot pivot);
/// By walking on the surface of a cube in space.
Geometry cube_geometry(const Index& cells);
/// A box that is cut into tiles, each of which is turned or reflected at random.
Geometry patchwork_geometry(Random& random, int axes);

/// For each rank some blocks. Their cuts do not run through, and with `holes` some are left out.
std::vector<std::vector<Block>> random_blocks(Random& random, const Domain& domain, int ranks, bool holes);

/// A share of a value that is stored before the exchange.
struct Term {
  std::size_t field = 0;
  int rank = 0;
  std::size_t block = 0;
  LocalIndex at;
  std::int64_t component = 0;
  double factor = 1;
};

struct BlockCase {
  /// What an exchange makes of a stored value. Nothing if it is left alone, and no term if its source is
  /// missing.
  [[nodiscard]] std::optional<std::vector<Term>> terms_of(const Term& target, Seam seam) const;

  Geometry geometry;
  std::vector<std::vector<Block>> blocks;
  /// Vectors and lengths come as one field for each axis, in a row.
  std::vector<FieldSpec> fields{};
  HaloSpec spec{};
};

BlockCase random_block_case(std::uint64_t seed, int ranks);

}  // namespace haloport::test
