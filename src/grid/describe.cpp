#include "grid/grid_state.hpp"

#include "core/text.hpp"

namespace haloport {

using namespace detail;

namespace {

std::string neighbours_text(const ProcessGrid& processes) {
  const auto side = [&](int axis, int step) {
    const int rank = processes.neighbour(axis, step);
    return rank == no_rank ? "a wall" : concat("rank ", rank, " (", processes.comm().route(rank), ")");
  };
  std::string text;
  for (int axis = 0; axis < processes.coords().size(); ++axis)
    text += concat("  axis ", axis, ": low ", side(axis, -1), ", high ", side(axis, 1), "\n");
  return text;
}

std::string advice_text(const ProcessGrid& processes) {
  const std::string saving = saving_text(processes);
  return saving.empty() ? "" : saving + "\n";
}

std::string place_text(const ProcessGrid& processes) {
  const Index here = processes.coords();
  return concat("rank ", processes.comm().rank(),
                here.empty() ? " stands outside" : concat(" stands at ", here));
}

std::string ranks_text(const ProcessGrid& processes) {
  return concat(shape_text(processes.ranks()), " ranks, periodic ", processes.periodic(), "\n");
}

// Runs of ranks that own equally many cells.
std::string shares_text(const std::vector<std::int64_t>& cuts) {
  constexpr int most_runs = 12;
  std::string text;
  std::size_t first = 0;
  for (int run = 0; first + 1 < cuts.size(); ++run) {
    if (run == most_runs) return text + ", ...";
    const std::int64_t share = cuts[first + 1] - cuts[first];
    std::size_t next = first + 1;
    while (next + 1 < cuts.size() && cuts[next + 1] - cuts[next] == share) ++next;
    text += concat(run > 0 ? ", " : "", counted(static_cast<std::int64_t>(next - first), "rank"), " with ",
                   counted(share, "cell"));
    first = next;
  }
  return text;
}

}  // namespace

std::string detail::grid_text(const Grid& grid) {
  return concat(shape_text(grid.cells()), " on ", shape_text(grid.ranks()), " ranks, periodic ",
                grid.periodic(), ", checksum ", Access::state(grid).fingerprint % 1000000007);
}

std::string ProcessGrid::describe() const {
  return concat(ranks_text(*this), place_text(*this), "\n", neighbours_text(*this), advice_text(*this));
}

std::string Grid::describe() const {
  std::string text = concat(shape_text(cells()), " cells on ", ranks_text(processes()));
  for (int axis = 0; axis < axes(); ++axis)
    text += concat("  axis ", axis, ": ", shares_text(cuts(axis)), "\n");
  return concat(text, place_text(processes()), " and owns ", owned(), "\n", neighbours_text(processes()),
                advice_text(processes()));
}

}  // namespace haloport
