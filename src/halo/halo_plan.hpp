// Which blocks one rank sends, receives and copies in an exchange. Plain data, made without communication.
#pragma once

#include "grid/decomposition.hpp"
#include "halo/layout.hpp"
#include "halo/pieces.hpp"
#include "halo/transfer.hpp"

#include <haloport/box.hpp>
#include <haloport/halo.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace haloport::detail {

struct PlannedField {
  Layout layout;
  std::int64_t element = 1;  ///< bytes
  Nesting wire{};            ///< the order of its cells in a buffer: the same on every rank
};

/// Along a periodic axis that this rank owns whole, no ghost travels: the rank wraps its own cells round, and
/// later those that it has received. That leaves few, large blocks.
struct HaloPlan {
  std::vector<Trade> trades;    ///< in rank order
  std::vector<Transfer> early;  ///< in order, at any time: they fill the ghosts whose cells this rank owns
  std::vector<Transfer> late;   ///< in order, once all has arrived: they read only ghosts
  LocalBox interior;
  std::vector<LocalBox> rims;
};

HaloPlan plan_halo(const Decomposition& decomposition, int rank, std::span<const PlannedField> fields,
                   Stencil stencil);

}  // namespace haloport::detail
