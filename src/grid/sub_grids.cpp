// Communicators and shifts along the axes of a process grid.
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "grid/grid_state.hpp"

namespace haloport {

using namespace detail;

namespace {

const Comm& line_of(const ProcessGrid& processes, int axis, const char* name) {
  if (processes.axes() != 2) {
    fail("ProcessGrid::", name, ": the grid has ", counted(processes.axes(), "axis", "axes"),
         ", not 2; use along");
  }
  return processes.along({axis});
}

// `chosen` has a bit for each axis of the line.
transport::Subgroup line_through(const ProcessGridState& grid, unsigned chosen) {
  const RankMap& map = *grid.map;
  transport::Subgroup line{.members = {}, .id = std::uint64_t{grid.serial} << max_axes | chosen};
  // The box has the axes in the order of the grid's numbering, so its cells come in that order.
  Box by_depth;
  for (int depth = 0; depth < map.axes(); ++depth) {
    const int axis = map.axis_at(depth);
    const bool along = (chosen >> axis & 1) != 0;
    by_depth.start.push_back(along ? 0 : grid.coords[axis]);
    by_depth.stop.push_back(along ? map.ranks()[axis] : grid.coords[axis] + 1);
  }
  Index coords = grid.coords;
  for (const Index& at : by_depth) {
    for (int depth = 0; depth < map.axes(); ++depth) coords[map.axis_at(depth)] = at[depth];
    line.members.push_back(map.rank_at(coords));
  }
  return line;
}

}  // namespace

const Comm& ProcessGrid::along(const Index& axes) const {
  const ProcessGridState& state = Access::state(*this);
  unsigned chosen = 0;
  for (const std::int64_t axis : axes.bare() ? Index{axes[0]} : axes) {
    check_axis(axis, this->axes(), "ProcessGrid::along");
    chosen |= 1U << axis;
  }
  if (const auto known = state.sub_grids.find(chosen); known != state.sub_grids.end()) return known->second;

  // A rank outside the grid belongs to no line.
  const Comm line = state.coords.empty() ? Comm() : make_line(state.comm, line_through(state, chosen));
  return state.sub_grids.emplace(chosen, line).first->second;
}

const Comm& ProcessGrid::row() const { return line_of(*this, 1, "row"); }

const Comm& ProcessGrid::column() const { return line_of(*this, 0, "column"); }

bool ProcessGrid::shift_items(int axis, std::int64_t distance, const ConstItems& in, const Items& out) const {
  constexpr CommCall call = CommCall::shift;
  const ProcessGridState& state = Access::state(*this);
  check_axis(axis, axes(), name_of(call));
  check_overlap(in, out, call);
  const int from = state.neighbour(axis, distance, -1);
  send_and_receive(Access::state(state.comm), state.neighbour(axis, distance, 1), in, from, out, call);
  return from != no_rank;
}

}  // namespace haloport
