// MPI_Cart_create and MPI_Cart_map. MPI itself gets every call that is invalid or cannot be improved.
#include "errors.hpp"
#include "job.hpp"

#include <haloport/placement.hpp>

#include <algorithm>
#include <atomic>
#include <optional>
#include <random>

namespace haloport::reorder {

namespace {

struct Cartesian {
  std::span<const int> dims;
  PlacementSpec spec;
  std::vector<int> world_ranks;  // of each rank of the communicator
  std::size_t rank = 0;          // this process's
};

// Axes of one rank change neither the numbering nor the traffic, so only the others count towards the limit.
std::optional<PlacementSpec> spec_for(std::span<const int> dims, const int* periods, int size) {
  PlacementSpec spec{.leave_out = true, .keep_first = true, .effort = search_effort};
  std::int64_t volume = 1;
  for (std::size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == 1) continue;
    volume *= dims[axis];
    if (volume < 1 || volume > size || spec.ranks.size() == max_axes) return {};
    spec.ranks.push_back(dims[axis]);
    spec.periodic.push_back(periods[axis] != 0);
  }
  if (volume == 1) return {};
  return spec;
}

// All ranks of a communicator get a grid, or none does.
std::optional<Cartesian> placeable(const char* call, MPI_Comm comm, int ndims, const int* dims,
                                   const int* periods) {
  if (comm == MPI_COMM_NULL || ndims < 1 || dims == nullptr || periods == nullptr) return {};
  int inter = 0;
  int size = 0;
  int rank = 0;
  check(PMPI_Comm_test_inter(comm, &inter));
  check(PMPI_Comm_size(comm, &size));
  check(PMPI_Comm_rank(comm, &rank));
  const std::span extents(dims, static_cast<std::size_t>(ndims));
  const std::optional<PlacementSpec> spec = spec_for(extents, periods, size);
  if (inter != 0 || !spec) return {};

  if (surveyed() == nullptr) {
    static std::atomic<bool> told = false;
    if (rank == 0 && !told.exchange(true)) say(call, std::string("no rank moves, since ") + not_surveyed);
    return {};
  }
  std::vector<int> ranks = translated(comm, first_ranks(size), MPI_COMM_WORLD);
  if (std::ranges::count(ranks, MPI_UNDEFINED) > 0) return {};  // they span several worlds
  return Cartesian{extents, *spec, std::move(ranks), static_cast<std::size_t>(rank)};
}

// For each rank of the communicator, its rank in the grid or MPI_UNDEFINED.
std::vector<int> new_ranks(const Placement& placement) {
  std::vector<int> ranks(static_cast<std::size_t>(placement.machine().slots()), MPI_UNDEFINED);
  const std::uint64_t seed = surveyed()->shuffle;
  for (int rank = 0; rank < placement.size(); ++rank)
    ranks[static_cast<std::size_t>(seed != 0 ? rank : placement.launch_rank(rank))] = rank;
  if (seed == 0) return ranks;
  // One cycle through the ranks from 1 on, so that none keeps its number.
  std::mt19937_64 random(seed);
  for (std::size_t last = ranks.size() - 1; last > 1; --last)
    std::swap(ranks[last], ranks[1 + random() % (last - 1)]);
  return ranks;
}

int count_moved(std::span<const int> ranks) {
  int moved = 0;
  for (int old = 0; const int rank : ranks) {
    moved += rank != MPI_UNDEFINED && rank != old ? 1 : 0;
    ++old;
  }
  return moved;
}

std::string report_on(const Cartesian& grid, const Placement& placement, int moved) {
  std::string shape;
  for (const int extent : grid.dims) shape.append(shape.empty() ? "" : "x").append(std::to_string(extent));
  const std::string text = "moved " + std::to_string(moved) + " of " + std::to_string(placement.size()) +
                           " ranks of a " + shape + " grid";
  if (surveyed()->shuffle != 0) return text + ", for HALOPORT_SHUFFLE";
  const Loads now = placement.loads();
  const Loads before = placement.unplaced().loads();
  const auto change = [](double after, double earlier) {
    return std::to_string(static_cast<std::int64_t>(after)) + " instead of " +
           std::to_string(static_cast<std::int64_t>(earlier));
  };
  return text + "; hops between nodes: " + change(now.cost, before.cost) +
         (now.between_domains + before.between_domains > 0
              ? "; links between NUMA domains: " + change(now.between_domains, before.between_domains)
              : "");
}

std::vector<int> search(const char* call, const Cartesian& grid) {
  const Placement placement(surveyed()->machine.subset(grid.world_ranks), grid.spec);
  std::vector<int> ranks = new_ranks(placement);
  const int moved = count_moved(ranks);
  if (grid.rank == 0 && moved > 0 && surveyed()->report) say(call, report_on(grid, placement, moved));
  return ranks;
}

// One rank searches, which spares the others the memory. If it fails they must not be left waiting.
std::vector<int> search_for_all(const char* call, MPI_Comm comm, const Cartesian& grid) {
  std::vector<int> ranks = first_ranks(static_cast<int>(grid.world_ranks.size()));
  try {
    if (grid.rank == 0) ranks = search(call, grid);
  } catch (const std::exception& error) {
    say(call, cause_of(error));
  }
  check(PMPI_Bcast(ranks.data(), static_cast<int>(ranks.size()), MPI_INT, 0, comm));
  return ranks;
}

// Open MPI gives a rank even to processes beyond the grid.
int map_in_order(MPI_Comm comm, int ndims, const int* dims, const int* periods, int* new_rank) {
  check(PMPI_Cart_map(comm, ndims, dims, periods, new_rank));
  int beyond = *new_rank;
  for (int axis = 0; axis < ndims; ++axis) beyond /= std::max(dims[axis], 1);
  if (beyond > 0) *new_rank = MPI_UNDEFINED;
  return MPI_SUCCESS;
}

}  // namespace
}  // namespace haloport::reorder

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Cart_create(MPI_Comm comm, int ndims, const int dims[], const int periods[], int reorder,
                    MPI_Comm* cart) {
  using namespace haloport::reorder;
  if (reorder == 0 || cart == nullptr) return PMPI_Cart_create(comm, ndims, dims, periods, reorder, cart);
  constexpr const char* call = "MPI_Cart_create";
  return guarded(call, comm, [&] {
    const std::optional<Cartesian> grid = placeable(call, comm, ndims, dims, periods);
    if (!grid) return PMPI_Cart_create(comm, ndims, dims, periods, reorder, cart);
    const std::vector<int> ranks = search_for_all(call, comm, *grid);
    if (count_moved(ranks) == 0) return PMPI_Cart_create(comm, ndims, dims, periods, 0, cart);

    const int mine = ranks[grid->rank];
    MPI_Comm ordered = *cart = MPI_COMM_NULL;
    check(PMPI_Comm_split(comm, mine == MPI_UNDEFINED ? MPI_UNDEFINED : 0, mine, &ordered));
    if (ordered == MPI_COMM_NULL) return MPI_SUCCESS;
    const int code = PMPI_Cart_create(ordered, ndims, dims, periods, 0, cart);
    PMPI_Comm_free(&ordered);
    return code;
  });
}

int MPI_Cart_map(MPI_Comm comm, int ndims, const int dims[], const int periods[], int* new_rank) {
  using namespace haloport::reorder;
  constexpr const char* call = "MPI_Cart_map";
  return guarded(call, comm, [&] {
    const std::optional<Cartesian> grid = placeable(call, comm, ndims, dims, periods);
    if (!grid || new_rank == nullptr) return map_in_order(comm, ndims, dims, periods, new_rank);
    *new_rank = search(call, *grid)[grid->rank];
    return MPI_SUCCESS;
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
