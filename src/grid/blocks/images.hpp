// Where a point of a domain is stored: across contacts, on seams, and among the blocks. Nothing here
// communicates.
#pragma once

#include "grid/blocks/block_index.hpp"
#include "grid/blocks/domain_state.hpp"

#include <optional>
#include <span>
#include <vector>

namespace haloport::detail {

/// A point, in a block that stores it.
struct StoredPoint {
  std::size_t block = 0;  ///< among those of all ranks
  Image image;
  bool is_given = false;     ///< whether it is the image that was asked about, and not one across a seam
  bool beyond_seam = false;  ///< whether it lies in the half cell between a seam and its tile's face
};

/// Each call answers for all points of the current part.
class PointFinder : public BoxSplitter {
 public:
  /// `owned_face` says which of its faces a cell has.
  PointFinder(const DomainState& domain, Side owned_face) : domain_(&domain), owned_face_(owned_face) {}

  enum class Arrival {
    inside,
    beyond_wall,
    nowhere,  ///< different ways lead to different places, as beyond a corner of a cube
  };
  /// Moves a point across contacts until it lies in a tile, or no contact is left to cross.
  Arrival enter(Image& point);
  /// -1 below the tile, 1 above it, and else 0.
  int outside(const Image& point, int axis);

  /// For a point in a tile: the block of that tile that holds it. A face belongs to the cell whose
  /// `owned_face` it is, or if no block has that, to the other cell.
  std::optional<StoredPoint> holder(const BlockIndex& blocks, Image point);
  /// The holders of that point and of its images across seams. The first is its owner. Valid until the next
  /// call.
  std::span<const StoredPoint> holders(const BlockIndex& blocks, const Image& point);

  /// Whether the two are the same place of one tile, and not only images of each other.
  bool coincide(const Image& a, const Image& b);

 private:
  void wrap(Image& point);
  bool on_patch(const Image& point, const Junction& junction);
  Image across(const Image& point, const Junction& junction);
  void find_twins(const Image& point);
  void add_twins_across_seams(Image point, int from_axis);
  bool lies_beyond_seam(const Image& point);
  bool precedes(const StoredPoint& a, const StoredPoint& b);

  const DomainState* domain_;
  Side owned_face_;
  std::vector<Image> ways_;   // of `enter`
  std::vector<Image> twins_;  // a point and its images across seams
  std::vector<StoredPoint> holders_;
};

}  // namespace haloport::detail
