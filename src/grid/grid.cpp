#include "core/checks.hpp"
#include "grid/grid_state.hpp"

namespace haloport {

using namespace detail;

namespace {

template <class To, class From>
To shifted(const Grid& grid, const From& cell, int sign, std::string_view call) {
  const Index& start = Access::state(grid).owned.start;
  To result(one_per_axis(cell, start.size(), call, "the index"));
  for (int axis = 0; axis < start.size(); ++axis) result[axis] += sign * start[axis];
  return result;
}

}  // namespace

const ProcessGrid& Grid::processes() const { return Access::state(*this).processes; }

Index Grid::cells() const { return Access::state(*this).decomposition.cells(); }

std::int64_t Grid::volume() const { return Box{0, cells()}.volume(); }

std::vector<std::int64_t> Grid::cuts(int axis) const {
  check_axis(axis, axes(), "Grid::cuts");
  return state_->decomposition.along(axis).list();
}

Box Grid::owned() const { return Access::state(*this).owned; }

Box Grid::owned(int rank) const {
  check_rank(rank, comm().size(), "Grid::owned");
  return state_->decomposition.owned(rank);
}

int Grid::owner(const Index& cell) const {
  return Access::state(*this).decomposition.owner(one_per_axis(cell, axes(), "Grid::owner", "the cell"));
}

LocalIndex Grid::to_local(const Index& cell) const {
  return shifted<LocalIndex>(*this, cell, -1, "Grid::to_local");
}

LocalBox Grid::to_local(const Box& box) const { return {to_local(box.start), to_local(box.stop)}; }

Index Grid::to_global(const LocalIndex& cell) const {
  return shifted<Index>(*this, cell, 1, "Grid::to_global");
}

Box Grid::to_global(const LocalBox& box) const { return {to_global(box.start), to_global(box.stop)}; }

}  // namespace haloport
