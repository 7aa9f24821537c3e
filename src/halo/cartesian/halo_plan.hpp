// Which blocks one rank sends, receives and copies. Plain data, made without communication.
#pragma once

#include "grid/decomposition.hpp"
#include "halo/cartesian/field_map.hpp"
#include "halo/pieces.hpp"
#include "pack/transfer.hpp"

#include <haloport/box.hpp>
#include <haloport/halo.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace haloport::detail {

/// Along an axis that this rank owns whole, no ghost of an exchange travels: the rank wraps or mirrors its
/// own cells, and later those that it has received. That leaves few, large blocks.
struct Stage {
  bool communicates = true;  ///< whether any rank may trade; the same on all
  std::vector<PeerTransfers>
      trades{};  ///< in the order of the peers' coordinates, which is that of the additions
  std::vector<Transfer> while_sending{};    ///< in order, while the trades travel
  std::vector<Transfer> after_receiving{};  ///< in order, once all has arrived: they read only ghosts
  std::vector<Transfer> fused{};            ///< if any, they can replace both of those once all has arrived
};

/// A box beyond a wall, to be filled with one cell's value.
struct ConstantFill {
  Transfer transfer;
  std::vector<std::byte> cell;
};

/// A box beyond a wall, for the user's function to fill.
struct WallCall {
  std::size_t field = 0;
  int axis = 0;
  Side side = Side::low;
  LocalBox box;
};

/// The owned cells, for work that overlaps with the messages.
struct Overlap {
  LocalBox interior;
  std::vector<LocalBox> rims{};
};

struct HaloPlan {
  std::vector<Stage> stages{};  ///< one after another; as many on every rank
  std::vector<ConstantFill> constants{};
  std::vector<WallCall> calls{};
  std::vector<Transfer> saved_ghosts{};  ///< ghosts that hold partial sums for a while, and are then restored
  Overlap overlap{};
};

/// The spec's lists are spelled out and sorted. `Corners::automatic` goes direct.
HaloPlan plan_halo(const Decomposition& grid, int rank, std::span<const PlannedField> fields,
                   const HaloSpec& spec, Flow flow);

/// Whether an exchange axis by axis costs less and gives the same bits. Every rank gets the same answer.
bool axis_by_axis_is_cheaper(const Decomposition& grid, std::span<const PlannedField> fields,
                             const HaloSpec& spec);

/// What no other rank takes part in. `here` owns cells.
void plan_walls(const FieldMap& field, const Index& here, Stencil stencil, HaloPlan& plan);
Overlap plan_overlap(const Decomposition& grid, const Index& here, std::span<const FieldMap> fields,
                     Flow flow, bool in_stages);

/// The most that any of the fields reaches along an axis.
std::int64_t widest_reach(std::span<const FieldMap> fields, int axis);

}  // namespace haloport::detail
