// The state behind a Domain. Positions count half cells: cell i has its low face at 2 i, and its centre at 2
// i + 1.
#pragma once

#include "core/access.hpp"

#include <haloport/domain.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace haloport::detail {

/// A contact as seen from one of its two tiles.
struct Junction {
  int axis = 0;  ///< across the face
  Side side = Side::low;
  Box patch;  ///< includes its `stop`
  /// 1 if the tiles share their last cells, through whose centres the seam then runs.
  std::int64_t overlap = 0;
  int other_tile = 0;
  Index axes;
  Index signs;
  Index shift;

  friend bool operator==(const Junction&, const Junction&) = default;
};

struct Tile {
  Index cells;
  /// The axes along which the whole tile meets itself without a turn. Those contacts are no junctions, and no
  /// seams.
  PerAxis<bool> periodic;
  std::vector<Junction> junctions{};
};

struct DomainState {
  [[nodiscard]] const Tile& tile(int number) const { return tiles[static_cast<std::size_t>(number)]; }
  [[nodiscard]] int axes() const { return tiles.front().cells.size(); }

  std::vector<Tile> tiles;
  PerAxis<bool> without_walls{};  ///< the axes along which no tile has one
  Index most_cells{};             ///< of any tile
  PerAxis<bool> all_periodic{};   ///< the axes along which every tile is periodic, with as many cells
  std::uint64_t fingerprint = 0;
};

/// Throws unless the domain has that tile.
void check_tile(const DomainState& domain, int tile, std::string_view call);

}  // namespace haloport::detail
