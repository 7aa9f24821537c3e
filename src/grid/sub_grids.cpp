// Talking along the axes of a process grid.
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

}  // namespace

const Comm& ProcessGrid::along(const Index& axes) const {
  const ProcessGridState& state = Access::state(*this);
  unsigned chosen = 0;
  for (const std::int64_t axis : axes.bare() ? Index{axes[0]} : axes) {
    check_axis(axis, this->axes(), "ProcessGrid::along");
    chosen |= 1U << axis;
  }
  if (const auto known = state.sub_grids.find(chosen); known != state.sub_grids.end()) return known->second;

  const Index here = coords();
  std::int64_t group = here.empty() ? -1 : 0;
  std::int64_t key = 0;
  for (int depth = 0; depth < here.size(); ++depth) {
    const int axis = state.map->axis_at(depth);
    std::int64_t& number = (chosen >> axis & 1) != 0 ? key : group;
    number = number * state.map->ranks()[axis] + here[axis];
  }
  return state.sub_grids.emplace(chosen, state.comm.split(static_cast<int>(group), static_cast<int>(key)))
      .first->second;
}

const Comm& ProcessGrid::row() const { return line_of(*this, 1, "row"); }

const Comm& ProcessGrid::column() const { return line_of(*this, 0, "column"); }

bool ProcessGrid::shift_items(int axis, std::int64_t distance, const ConstItems& in, const Items& out) const {
  constexpr const char* name = "ProcessGrid::shift";
  const ProcessGridState& state = Access::state(*this);
  check_axis(axis, axes(), name);
  check_in_out(in, out, name);
  const int from = state.neighbour(axis, distance, -1);
  send_and_receive(Access::state(state.comm), state.neighbour(axis, distance, 1), in.bytes, from, out.bytes,
                   name);
  return from != no_rank;
}

}  // namespace haloport
