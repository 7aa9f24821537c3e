// How an array is distributed over ranks, and where this rank stores its part. Plain data.
#pragma once

#include "pack/overlap.hpp"
#include "redistribution/axis_distribution.hpp"

#include <haloport/element_type.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace haloport::detail {

/// Offsets and strides count bytes.
struct DistributedAxis {
  AxisDistribution indices;
  std::int64_t slot_step = 0;  ///< in `Distribution::ranks`, from one coordinate to the next
  std::int64_t first = 0;      ///< the user's name for index 0; staggered fields may count from 1

  // The members below differ from rank to rank.
  std::int64_t coord = 0;
  std::int64_t stride = 0;
  std::int64_t tile_stride = 0;  ///< from block to block, or 0 where they follow on by `stride`
  bool packed = false;           ///< whether the storage holds only the indices that are being moved

  [[nodiscard]] std::int64_t offset(std::int64_t local) const {
    if (tile_stride == 0) return local * stride;
    return local / indices.block() * tile_stride + local % indices.block() * stride;
  }
  [[nodiscard]] std::int64_t count() const { return indices.count(coord); }
};

/// A run of local indices that are one `stride` apart in memory.
struct EvenPart {
  std::int64_t offset = 0;    ///< bytes
  std::int64_t position = 0;  ///< among the selected ones
  std::int64_t length = 0;
};

/// This rank's indices in `selection`, in the fewest parts of at most `longest`.
std::vector<EvenPart> even_parts(const DistributedAxis& axis, const Selection& selection,
                                 std::int64_t longest = most_cells);

struct Distribution {
  ElementType element{};
  std::vector<DistributedAxis> axes{};
  /// The axes from the slowest in memory to the fastest. Messages use this order, so all ranks must agree on
  /// it.
  std::vector<std::size_t> nesting{};
  /// The rank in each slot. The slot of some coordinates is their sum, weighted by `slot_step`.
  std::vector<int> ranks{};
  /// Added to that slot, for each rank that holds the same indices: copies in a target, terms in a source.
  std::vector<std::int64_t> replicas{0};

  // The members below differ from rank to rank.
  bool present = false;  ///< whether this rank has a slot
  std::int64_t origin = 0;
  std::int64_t replica_stride = 0;  ///< in a target, between what the source's replicas give
};

/// All elements of `like`, without gaps and with the components innermost. It is on no rank yet.
Distribution dense_whole(const Distribution& like, Order order);

/// Maps the first axes of a distribution onto a process grid, and sets the coordinates of `rank`.
void assign_slots(Distribution& distribution, const RankMap& map, int rank);

/// The bytes that an array occupies, for telling whether two arrays share memory.
class Footprint {
 public:
  Footprint() = default;
  explicit Footprint(const Distribution& distribution);

  /// For tiles it compares only the first and last bytes.
  [[nodiscard]] bool overlaps(const void* data, const Footprint& other, const void* other_data) const;

 private:
  std::int64_t origin_ = 0;
  std::int64_t reach_ = 0;     // 0 without elements
  std::vector<Level> levels_;  // the slowest first, and the element's bytes last
};

/// "float64, 100 on 2 ranks in blocks of 8 from 0 x ...": what all ranks must agree on.
std::string outline_text(const Distribution& distribution);

}  // namespace haloport::detail
