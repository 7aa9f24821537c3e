/// \file
#pragma once

#include <haloport/box.hpp>
#include <haloport/per_axis.hpp>

#include <memory>
#include <vector>

namespace haloport {

namespace detail {
struct DomainState;
}

/// Joins part of a tile's face to part of another face, cell to cell. It counts nodes: cell i lies between
/// the nodes i and i + 1. Node n of `tile` is node m of `other_tile`, where m[axes[a]] = signs[a] * n[a] +
/// shift[a].
struct Contact {
  int tile = 0;
  /// From its first node to its last. Along the axis across the face, both are 0, or both the tile's cell
  /// count.
  Box face{};
  int other_tile = 0;
  /// For each axis of `tile`, the other tile's axis that it runs along. By default the same.
  Index axes{};
  /// 1 or -1 for each axis. By default all 1.
  Index signs{};
  /// It takes `face` onto a face of the other tile, or one cell inside it if the two share their last cells.
  Index shift{};
};

/// What the tripolar fold turns about.
enum class Pivot {
  t,  ///< the centre of a cell of the last row
  f,  ///< a corner on top of the last row
  u,  ///< a face between two cells of the last row
};

/// Boxes of cells, called tiles, and the contacts between their faces. A face without a contact is a wall.
/// Making one involves no other rank, and copies are cheap.
class HALOPORT_API Domain {
 public:
  /// No domain, until one is assigned.
  Domain() = default;
  /// `tiles` has the cells along each axis of each tile. A contact holds both ways, and may be listed once or
  /// twice.
  Domain(const std::vector<Index>& tiles, const std::vector<Contact>& contacts);

  /// One tile.
  [[nodiscard]] static Domain box(const Index& cells, const PerAxis<bool>& periodic = {});
  /// One tile that is periodic along axis 0, and whose high side of axis 1 is folded onto itself.
  [[nodiscard]] static Domain tripolar(const Index& cells, Pivot pivot);
  /// Six tiles in the order of FV3, each with these cells: as many along axis 0 as along axis 1.
  [[nodiscard]] static Domain cubed_sphere(const Index& cells);

  /// The number of axes.
  [[nodiscard]] int axes() const;
  /// The number of tiles.
  [[nodiscard]] int tiles() const;
  /// A tile's cells along each axis.
  [[nodiscard]] Index cells(int tile = 0) const;

  /// Whether this stands for a domain.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Domain";
  std::shared_ptr<const detail::DomainState> state_;
};

}  // namespace haloport
