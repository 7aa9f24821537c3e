#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "grid/grid_state.hpp"
#include "grid/place_ranks.hpp"

namespace haloport {

using namespace detail;

namespace {
const RankMap& map_of(const ProcessGrid& processes) { return *Access::state(processes).map; }
}  // namespace

ProcessGrid::ProcessGrid(const Comm& comm, const ProcessGridSpec& spec) {
  constexpr std::string_view call = "ProcessGrid";
  constexpr std::string_view remedy = "give every rank the same ProcessGridSpec";
  PlacementRequest request;
  Agreement agreement(group_of(comm), std::string(call));
  agreement.attempt([&] {
    if (spec.ranks.empty() && (spec.periodic.empty() || spec.periodic.bare())) {
      fail(
          call,
          ": ranks is empty, so the number of axes is unknown; give one entry per axis, 0 to have it chosen");
    }
    const int axes = count_axes({spec.ranks.size(), spec.periodic.size()});
    const Index ranks = spell_out(spec.ranks, axes, call, "ranks");
    const PerAxis<bool> periodic = spell_out(spec.periodic, axes, call, "periodic");
    agreement.same("ranks is", ranks, remedy);
    agreement.same("periodic is", periodic, remedy);
    request = PlacementRequest::of(spec, ranks, periodic);
  });
  *this = place_ranks(comm, request, agreement, call, remedy);
}

const Comm& ProcessGrid::comm() const { return Access::state(*this).comm; }

int ProcessGrid::axes() const { return map_of(*this).axes(); }

Index ProcessGrid::ranks() const { return map_of(*this).ranks(); }

PerAxis<bool> ProcessGrid::periodic() const { return map_of(*this).periodic(); }

Index ProcessGrid::coords() const { return Access::state(*this).coords; }

Index ProcessGrid::coords(int rank) const {
  check_rank(rank, comm().size(), "ProcessGrid::coords");
  return map_of(*this).coords(rank);
}

int ProcessGrid::rank_at(const Index& coords) const {
  return map_of(*this).rank_at(one_per_axis(coords, axes(), "ProcessGrid::rank_at", "coords"));
}

int ProcessGrid::neighbour(int axis, std::int64_t step) const {
  check_axis(axis, axes(), "ProcessGrid::neighbour");
  return state_->neighbour(axis, step, 1);
}

namespace detail {

int ProcessGridState::neighbour(int axis, std::int64_t step, int sign) const {
  if (coords.empty()) return no_rank;
  const std::int64_t extent = map->ranks()[axis];
  if (!map->periodic()[axis] && (step <= -extent || step >= extent)) return no_rank;
  Index at = coords;
  at[axis] += sign * (step % extent);
  return map->rank_at(at);
}

ProcessGrid make_process_grid(const Comm& comm, std::shared_ptr<const RankMap> map, bool may_reorder,
                              std::optional<Unplaced> unplaced) {
  const Index coords = map->coords(comm.rank());
  auto state = std::make_shared<ProcessGridState>(ProcessGridState{
      comm, std::move(map), coords, Access::state(comm).process_grids++, may_reorder, std::move(unplaced)});
  for (int axis = 0; axis < coords.size(); ++axis) {
    for (const int sign : {-1, 1}) {
      const int peer = state->neighbour(axis, 1, sign);
      if (peer != no_rank && peer != comm.rank()) group_of(comm).allow_channels(peer);
    }
  }
  return Access::wrap<ProcessGrid>(std::move(state));
}

int count_axes(std::initializer_list<int> lengths) {
  for (const int length : lengths) {
    if (length > 0) return length;
  }
  return 1;
}

std::vector<Wire> torus_wires(const ProcessGrid& processes) {
  std::vector<Wire> wires(2 * static_cast<std::size_t>(processes.axes()));
  const Index here = processes.coords();
  for (int port = 0; port < 2 * here.size(); ++port) {
    Index there = here;
    there[port / 2] = wrapped(here[port / 2] + (port % 2 == 0 ? -1 : 1), processes.ranks()[port / 2]);
    wires[static_cast<std::size_t>(port)] = {.rank = processes.rank_at(there), .port = port ^ 1};
  }
  return wires;
}

}  // namespace detail
}  // namespace haloport
