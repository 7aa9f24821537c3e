// The planner of halos on blocks, first half: where each of a rank's ghosts comes from. Nothing here
// communicates.
#pragma once

#include "field/block_points.hpp"

#include <haloport/halo.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

using BlockFields = std::span<const std::shared_ptr<const FieldShape>>;

/// A box of one block's points, and their source. A rank sends these to the ranks of the sources, so both
/// ends of an edge make their transfers from the same.
struct BlockMove {
  /// Along one of the target's axes, in the local indices of both blocks.
  struct Axis {
    std::int32_t count = 0;
    std::int32_t start = 0;
    std::int32_t source_start = 0;
    std::int32_t gap = 0;  ///< to a second box of the same shape, if it is not 0
    std::int32_t source_gap = 0;
    std::uint8_t source_axis = 0;
    std::int8_t source_step = 0;

    friend bool operator==(const Axis&, const Axis&) = default;
  };

  enum class Kind : std::int8_t {
    copy,
    first_term,  ///< of a mean
    later_term,
    constant,  ///< that of the wall `wall_axis`, `wall_side`
    missing,
  };

  int rank = 0;  ///< that of the source; after `deliver`, that of the target
  std::int32_t field = 0;
  std::int32_t block = 0;  ///< among its rank's
  std::int32_t source_field = 0;
  std::int32_t source_block = 0;
  Kind kind = Kind::copy;
  bool in_place = false;  ///< whether it is a seam's own term in its mean
  std::uint8_t wall_axis = 0;
  std::int8_t wall_side = 0;
  std::array<std::uint8_t, max_axes + 1> nesting{};  ///< the target's, which is the order in a message
  Interval components{};
  std::int64_t source_component = 0;
  double factor = 1;
  std::array<Axis, max_axes> axes{};

  [[nodiscard]] bool has_source() const noexcept { return kind != Kind::constant && kind != Kind::missing; }
};

/// The moves into this rank's blocks, field by field and block by block. Throws, naming `call`, if a field
/// needs a partner that it lacks.
std::vector<BlockMove> find_moves(BlockFields fields, const HaloSpec& spec, const std::string& call);

}  // namespace haloport::detail
