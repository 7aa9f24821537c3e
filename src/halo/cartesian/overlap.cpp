// The owned cells that can be worked on while messages travel.
#include "field/rules.hpp"
#include "halo/cartesian/halo_plan.hpp"
#include "halo/cartesian/neighbourhood.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

// From the lowest source of one run to its highest.
Interval sources_of(const AxisRuns& runs, std::int64_t repeat) {
  const std::int64_t first = runs.from + repeat * runs.from_step;
  const std::int64_t last = first + (runs.length - 1) * runs.from_pitch;
  return {std::min(first, last), std::max(first, last) + 1};
}

// Leaves out the cells whose stencil reaches a side on which some ghost is still to come.
void shrink_for_exchange(const AxisMap& map, std::int64_t coord, std::span<const std::int64_t> senders,
                         std::int64_t cells, Interval& inner) {
  const auto waits_on = [&](Side side) {
    if (side == Side::low) inner.start = std::max(inner.start, map.reach(side));
    if (side == Side::high) inner.stop = std::min(inner.stop, cells - map.reach(side));
  };
  for (const Side side : both_sides) {
    if (map.wall(side).kind == Wall::Kind::callback && map.beyond(coord, side).length() > 0) waits_on(side);
  }
  const std::int64_t own = map.in_place(coord, map.sendable(coord)).to;
  for (const std::int64_t sender : senders) {
    for (const AxisRuns& runs : map.moved(sender, coord)) {
      for (const std::int64_t repeat : {std::int64_t{0}, runs.repeats - 1})
        waits_on(runs.to + repeat * runs.to_step < own ? Side::low : Side::high);
    }
  }
}

// Leaves out the cells that are still to be added to, and those between them and the nearer side.
void shrink_for_sum(const AxisMap& map, std::int64_t coord, std::span<const std::int64_t> senders,
                    Interval& inner) {
  for (const std::int64_t sender : senders) {
    for (const AxisRuns& runs : map.moved(coord, sender)) {
      for (std::int64_t repeat = 0; repeat < runs.repeats; ++repeat) {
        const Interval busy = sources_of(runs, repeat);
        if (inner.stop - busy.stop >= busy.start - inner.start) {
          inner.start = std::max(inner.start, busy.stop);
        } else {
          inner.stop = std::min(inner.stop, busy.start);
        }
      }
    }
  }
}

}  // namespace

Overlap plan_overlap(const Neighbourhood& around, std::span<const FieldMap> fields, Flow flow,
                     bool in_stages) {
  const Index& here = around.here;
  const Index cells = around.grid.box_at(here).extents();
  Overlap overlap{.interior = {LocalIndex::filled(here.size(), 0), LocalIndex(cells)}};
  for (int axis = 0; axis < here.size(); ++axis) {
    const std::span<const std::int64_t> senders = around.along(axis).subspan(in_stages ? 0 : 1);
    Interval inner{0, cells[axis]};
    for (const FieldMap& field : fields) {
      if (flow == Flow::to_ghosts) {
        shrink_for_exchange(field.along(axis), here[axis], senders, cells[axis], inner);
      } else {
        shrink_for_sum(field.along(axis), here[axis], senders, inner);
      }
    }
    LocalBox low = overlap.interior;
    LocalBox high = overlap.interior;
    low.stop[axis] = overlap.interior.start[axis] = std::min(inner.start, cells[axis]);
    high.start[axis] = overlap.interior.stop[axis] = std::max(inner.stop, low.stop[axis]);
    for (const LocalBox& rim : {low, high}) {
      if (!rim.empty()) overlap.rims.push_back(rim);
    }
  }
  return overlap;
}

}  // namespace haloport::detail
