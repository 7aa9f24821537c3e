// The planner of halos on a Cartesian grid. Nothing here communicates.
#pragma once

#include "exchange/plan.hpp"
#include "grid/decomposition.hpp"
#include "halo/cartesian/field_map.hpp"

#include <haloport/box.hpp>
#include <haloport/halo.hpp>

#include <optional>
#include <span>
#include <vector>

namespace haloport::detail {

/// An exchange, or an accumulation.
enum class Flow { to_ghosts, to_owners };

/// Whether the copies of a direct exchange may read ghosts that others have filled. That makes messages
/// smaller and rows longer, but on a GPU it takes more launches.
enum class Copies { chained, independent };

/// A box beyond a wall, for the user's function to fill.
struct WallCall {
  std::size_t field = 0;
  int axis = 0;
  Side side = Side::low;
  LocalBox box;
};

/// The owned cells, divided for work that overlaps with the messages.
struct Overlap {
  LocalBox interior;
  std::vector<LocalBox> rims{};
};

/// Its arrays are the fields. Peers come in the order of their coordinates, which is that of the additions.
struct HaloPlan {
  ExchangePlan exchange{};
  /// What a started exchange runs instead, if anything. It has the same messages.
  std::optional<ExchangePlan> started{};
  std::vector<WallCall> calls{};
  Overlap overlap{};
};

/// The spec's lists are spelled out and sorted. An accumulation has only peers that the exchange has too.
HaloPlan plan_halo(const Decomposition& grid, int rank, std::span<const PlannedField> fields,
                   const HaloSpec& spec, Flow flow, Copies copies = Copies::chained);

/// Adds the constants and the callbacks. `here` owns cells.
void plan_walls(const FieldMap& field, const Index& here, Stencil stencil, HaloPlan& plan);

class Neighbourhood;
/// With `in_stages`, this rank's own cells reach its ghosts late too.
Overlap plan_overlap(const Neighbourhood& around, std::span<const FieldMap> fields, Flow flow,
                     bool in_stages);

}  // namespace haloport::detail
