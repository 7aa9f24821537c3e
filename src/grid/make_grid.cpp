// The three ways to make a Grid.
#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "core/hash.hpp"
#include "grid/grid_state.hpp"
#include "grid/place_ranks.hpp"

#include <algorithm>

namespace haloport {

using namespace detail;

namespace {

constexpr std::string_view grid_call = "Grid";
constexpr std::string_view same_spec = "give every rank the same GridSpec";

using CutList = std::vector<std::int64_t>;

// A GridSpec with one entry per axis in every list.
struct ExpandedSpec {
  Index cells;
  Index ranks;
  PerAxis<bool> periodic;
  std::vector<CutList> cuts;
};

std::string cuts_text(const CutList& cuts) {
  std::string text;
  for (const std::int64_t cut : cuts) text += concat(text.empty() ? "" : ", ", cut);
  if (cuts.size() > 20)
    return concat("a list of ", cuts.size(), " (checksum ", hash_of(text) % 1000000007, ")");
  return cuts.empty() ? "even" : concat("{", text, "}");
}

void apply_cuts(const CutList& cuts, int axis, ExpandedSpec& wanted) {
  const auto refuse = [&](const std::string& fault) {
    fail(grid_call, ": the cuts on axis ", axis, " are ", cuts_text(cuts), ", which ", fault,
         "; list every rank's first cell, from 0, and then the cell count");
  };
  if (cuts.size() < 2 || cuts.front() != 0) refuse("do not run from the first cell to the end");
  if (!std::ranges::is_sorted(cuts)) refuse("are not in order");
  if (wanted.cells[axis] != 0 && wanted.cells[axis] != cuts.back()) {
    refuse(concat("cover ", counted(cuts.back(), "cell"), " of the axis's ", wanted.cells[axis]));
  }
  if (wanted.ranks[axis] != 0 && wanted.ranks[axis] != std::ssize(cuts) - 1) {
    refuse(
        concat("make ", counted(std::ssize(cuts) - 1, "part"), " for ", counted(wanted.ranks[axis], "rank")));
  }
  wanted.cells[axis] = cuts.back();
  wanted.ranks[axis] = std::ssize(cuts) - 1;
}

ExpandedSpec read_spec(const GridSpec& spec, int axes, Agreement& agreement) {
  ExpandedSpec wanted{.cells = spell_out(spec.cells, axes, grid_call, "cells"),
                      .ranks = spell_out(spec.ranks, axes, grid_call, "ranks"),
                      .periodic = spell_out(spec.periodic, axes, grid_call, "periodic"),
                      .cuts = spec.cuts.lists()};
  if (spec.cells.empty() && wanted.cuts.empty())
    fail(grid_call, ": cells is empty; give the cells along each axis, as in {.cells = {64, 48}}");
  if (wanted.cuts.empty()) wanted.cuts.resize(static_cast<std::size_t>(axes));
  if (std::ssize(wanted.cuts) != axes) {
    fail(grid_call, ": cuts has ", counted(std::ssize(wanted.cuts), "list"), " for ",
         counted(axes, "axis", "axes"), "; give one per axis, and leave it empty to cut that axis evenly");
  }
  agreement.same("cells is", wanted.cells, same_spec);
  agreement.same("ranks is", wanted.ranks, same_spec);
  agreement.same("periodic is", wanted.periodic, same_spec);
  for (int axis = 0; axis < axes; ++axis) {
    const CutList& cuts = wanted.cuts[static_cast<std::size_t>(axis)];
    agreement.same(concat("the cuts on axis ", axis, " are"), cuts_text(cuts), same_spec);
    if (!cuts.empty()) apply_cuts(cuts, axis, wanted);
  }
  check_cells(wanted.cells, grid_call);
  return wanted;
}

Decomposition decompose(std::shared_ptr<const RankMap> map, ExpandedSpec wanted) {
  Decomposition result{.map = std::move(map), .cuts = {}};
  for (CutList& cuts : wanted.cuts) {
    const auto axis = static_cast<int>(result.cuts.size());
    result.cuts.push_back(cuts.empty() ? AxisCuts(wanted.cells[axis], result.map->ranks()[axis])
                                       : AxisCuts(std::move(cuts)));
  }
  return result;
}

std::shared_ptr<const GridState> make_state(const ProcessGrid& processes, Decomposition decomposition) {
  std::uint64_t fingerprint = hash_of(concat(Access::state(processes.comm()).fingerprint,
                                             processes.periodic(), decomposition.map->fingerprint()));
  for (const AxisCuts& axis : decomposition.cuts)
    fingerprint = hash_of(concat(fingerprint, ":", hash_of_values(axis.list())));
  const Box owned = decomposition.owned(processes.comm().rank());
  return std::make_shared<GridState>(GridState{processes, std::move(decomposition), owned, fingerprint});
}

std::vector<Box> gather_boxes(transport::Group& group, const Box& mine, transport::Describe what) {
  const auto axes = static_cast<std::size_t>(mine.axes());
  std::vector<std::int64_t> bounds(2 * axes * static_cast<std::size_t>(group.size()));
  const auto part = [&](int rank, std::size_t end) {
    return std::span(bounds).subspan((2 * static_cast<std::size_t>(rank) + end) * axes, axes);
  };
  std::ranges::copy(mine.start, part(group.rank(), 0).begin());
  std::ranges::copy(mine.stop, part(group.rank(), 1).begin());
  group.all_gather(std::as_writable_bytes(std::span(bounds)), what);
  std::vector<Box> boxes;
  boxes.reserve(static_cast<std::size_t>(group.size()));
  for (int rank = 0; rank < group.size(); ++rank) boxes.push_back({part(rank, 0), part(rank, 1)});
  return boxes;
}

}  // namespace

Grid::Grid(const Comm& comm, const GridSpec& spec) {
  ExpandedSpec wanted;
  PlacementRequest placing;
  Agreement agreement(group_of(comm), std::string(grid_call));
  agreement.attempt([&] {
    const auto lists = static_cast<int>(std::min<std::size_t>(spec.cuts.lists().size(), max_axes));
    wanted = read_spec(spec, count_axes({spec.cells.size(), spec.ranks.size(), lists, spec.periodic.size()}),
                       agreement);
    placing = PlacementRequest::of(spec, wanted.ranks, wanted.periodic);
    placing.spec.cells = wanted.cells;
    placing.spec.divide = spec.divide;
  });
  if (const ProcessGrid processes = place_ranks(comm, placing, agreement, grid_call, same_spec))
    state_ = make_state(processes, decompose(Access::state(processes).map, std::move(wanted)));
}

Grid::Grid(const ProcessGrid& processes, const GridSpec& spec) {
  Decomposition decomposition;
  Agreement agreement(group_of(processes.comm()), std::string(grid_call));
  agreement.attempt([&] {
    const std::shared_ptr<const RankMap>& map = Access::state(processes).map;
    ExpandedSpec wanted = read_spec(spec, map->axes(), agreement);
    agreement.same("the process grid is", concat(shape_text(map->ranks()), ", periodic ", map->periodic()),
                   "give every rank the same ProcessGrid");
    if (!std::ranges::equal(wanted.ranks, map->ranks(),
                            [](auto asked, auto is) { return asked == 0 || asked == is; })) {
      fail(grid_call, ": ranks and cuts ask for ", shape_text(wanted.ranks),
           " ranks, but the process grid has ", shape_text(map->ranks()),
           "; leave ranks out, and cut each axis into as many parts as it has ranks");
    }
    if (!spec.periodic.empty() && wanted.periodic != map->periodic()) {
      fail(grid_call, ": periodic is ", wanted.periodic, ", but the process grid has ", map->periodic(),
           "; leave it out, since the grid inherits it");
    }
    decomposition = decompose(map, std::move(wanted));
  });
  agreement.settle();
  state_ = make_state(processes, std::move(decomposition));
}

Grid Grid::from_owned(const Comm& comm, const Box& owned, const PerAxis<bool>& periodic) {
  constexpr std::string_view from = "Grid::from_owned";
  const int axes = count_axes({owned.stop.size(), owned.start.size()});
  Box mine;
  PerAxis<bool> wraps;
  Agreement agreement(group_of(comm), std::string(from));
  agreement.attempt([&] {
    mine = {spell_out(owned.start, axes, from, "start"), one_per_axis(owned.stop, axes, from, "stop")};
    wraps = spell_out(periodic, axes, from, "periodic");
    agreement.same("the number of axes is", axes,
                   "give every rank a box with as many axes, an empty one too");
    agreement.same("periodic is", wraps, "give every rank the same");
    for (int axis = 0; axis < axes; ++axis) {
      if (mine.start[axis] < 0 || mine.stop[axis] < mine.start[axis]) {
        fail(from, ": the box is ", mine, "; count cells from 0, and give stop as one past the last cell");
      }
    }
  });
  agreement.settle();

  // Every rank sees the same boxes, so all of them throw or none does.
  Decomposition decomposition =
      infer_decomposition(gather_boxes(group_of(comm), mine, [&] { return agreement.waiting(); }), wraps);
  const ProcessGrid processes = make_process_grid(comm, decomposition.map);
  return Access::wrap<Grid>(make_state(processes, std::move(decomposition)));
}

}  // namespace haloport
