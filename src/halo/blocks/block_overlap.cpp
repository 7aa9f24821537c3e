// The cells of each block that can be worked on while messages travel.
#include "halo/blocks/block_plan.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

// The box of a move's targets or sources, and its twins. It has the cells that touch those points.
std::vector<LocalBox> cells_of(const BlockMove& move, const FieldSpec& field, int axes, bool sources) {
  std::vector<LocalBox> boxes{{LocalIndex::filled(axes, 0), LocalIndex::filled(axes, 0)}};
  for (int each = 0; each < axes; ++each) {
    const BlockMove::Axis& along = move.axes[static_cast<std::size_t>(each)];
    const int axis = sources ? along.source_axis : each;
    const std::int64_t start = sources ? along.source_start : along.start;
    const auto [low, high] =
        std::minmax({start, start + std::int64_t{along.count - 1} * (sources ? along.source_step : 1)});
    const std::size_t count = boxes.size();
    for (std::size_t i = 0; i < count * (along.gap != 0 ? 2 : 1); ++i) {
      if (i >= count) boxes.push_back(boxes[i - count]);
      const std::int64_t gap = i < count ? 0 : sources ? along.source_gap : along.gap;
      boxes[i].start[axis] = low + gap - (field.staggered[axis] ? 1 : 0);
      boxes[i].stop[axis] = high + gap + 1;
    }
  }
  return boxes;
}

// Shrinks the interior on the one side that loses the fewest cells.
void keep_clear_of(LocalBox& interior, const LocalBox& busy) {
  LocalBox best{interior.start, interior.start};
  for (int axis = 0; axis < busy.axes(); ++axis) {
    LocalBox below = interior;
    LocalBox above = interior;
    below.stop[axis] = std::min(below.stop[axis], busy.start[axis]);
    above.start[axis] = std::max(above.start[axis], busy.stop[axis]);
    best = std::ranges::max(std::array{best, below, above}, {}, &LocalBox::volume);
  }
  interior = best;
}

Overlap overlap_of(const Block& block, std::vector<LocalBox> busy) {
  const LocalBox all = frame_of(block, false);
  Overlap overlap{all};
  // Faces come first, since they mostly leave nothing to do for the corners.
  std::ranges::stable_sort(busy, std::greater(), &LocalBox::volume);
  for (const LocalBox& box : busy) keep_clear_of(overlap.interior, box);
  LocalBox rest = all;
  for (int axis = 0; axis < all.axes(); ++axis) {
    LocalBox low = rest;
    LocalBox high = rest;
    low.stop[axis] = rest.start[axis] = overlap.interior.start[axis];
    high.start[axis] = rest.stop[axis] = overlap.interior.stop[axis];
    for (const LocalBox& rim : {low, high}) {
      if (!rim.empty()) overlap.rims.push_back(rim);
    }
  }
  return overlap;
}

}  // namespace

std::vector<Overlap> plan_block_overlap(const BlockTraffic& traffic, BlockFields fields, Flow flow) {
  const std::span<const Block> blocks = fields[0]->blocks.grid.blocks();
  const int axes = fields[0]->layout.axes();
  const int rank = fields[0]->comm().rank();
  Ghosts reach(Index::filled(axes, 0));
  for (const auto& field : fields) {
    for (int axis = 0; axis < axes; ++axis) {
      reach.low[axis] = std::max(reach.low[axis], field->layout.spec.ghosts.low[axis]);
      reach.high[axis] = std::max(reach.high[axis], field->layout.spec.ghosts.high[axis]);
    }
  }
  const auto spec_of = [&](std::int32_t field) -> const FieldSpec& {
    return fields[static_cast<std::size_t>(field)]->layout.spec;
  };

  std::vector<std::vector<LocalBox>> busy(blocks.size());
  const auto add_targets = [&](const BlockMove& move) {
    const bool is_late = move.rank != rank || (move.has_source() && move.kind != BlockMove::Kind::copy);
    for (LocalBox box : cells_of(move, spec_of(move.field), axes, false)) {
      // A box that an exchange writes at once counts only where it lies within the block, as on a seam.
      for (int axis = 0; axis < axes && is_late; ++axis) {
        box.start[axis] -= reach.high[axis];
        box.stop[axis] += reach.low[axis];
      }
      busy[static_cast<std::size_t>(move.block)].push_back(box);
    }
  };
  const auto add_sources = [&](const BlockMove& move) {
    for (const LocalBox& box : cells_of(move, spec_of(move.source_field), axes, true))
      busy[static_cast<std::size_t>(move.source_block)].push_back(box);
  };
  if (flow == Flow::to_ghosts) {
    std::ranges::for_each(traffic.incoming, add_targets);
  } else {
    std::ranges::for_each(traffic.outgoing, add_sources);
  }
  std::vector<Overlap> overlaps;
  overlaps.reserve(blocks.size());
  for (const Block& block : blocks) overlaps.push_back(overlap_of(block, std::move(busy[overlaps.size()])));
  return overlaps;
}

}  // namespace haloport::detail
