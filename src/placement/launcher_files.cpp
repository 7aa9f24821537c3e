// Files that make a launcher start each rank at its place.
#include "core/access.hpp"
#include "core/text.hpp"
#include "placement/plan.hpp"

#include <algorithm>

namespace haloport::placement {

using namespace detail;

namespace {

// Without names, Open MPI counts the hosts of the allocation.
std::string open_mpi_line(const Model& model, int rank, const Place& place, std::int64_t cores) {
  const std::int64_t first = place.slot * cores;
  return concat("rank ", rank, "=", model.hosts.empty() ? concat("+n", place.node) : model.hosts[place.node],
                " slot=", first, cores > 1 ? concat("-", first + cores - 1) : "", "\n");
}

std::string blue_gene_line(const Model& model, const Place& place) {
  std::string line;
  for (const std::int64_t at : coords_in(model.shape, place.node)) line += concat(at, " ");
  return concat(line, place.slot, "\n");
}

// Unlike the other formats, this lists the rank in each slot.
std::string cray_order(const Plan& plan) {
  Table<int> ranks(plan.slots.count());
  for (int rank = 0; rank < ranks.count(); ++rank) {
    const int slot = plan.slots[vertex_of(plan.pattern.ranks, plan.order, rank)];
    if (slot >= ranks.count()) {
      fail(
          "MPICH_RANK_ORDER cannot skip a slot, and this placement does; place the grid on the subset of the "
          "machine's first ",
          counted(ranks.count(), "slot"));
    }
    ranks[slot] = rank;
  }
  std::string text;
  for (const int rank : ranks) text += concat(text.empty() ? "" : ",", rank);
  return text + "\n";
}

}  // namespace

std::string launcher_file_text(const Plan& plan, LauncherFile format, int cores_per_rank) {
  const Model& model = Access::state(plan.machine);
  check_cores_per_rank(cores_per_rank, "Placement::file_text");
  if (format == LauncherFile::cray) return cray_order(plan);
  if (format == LauncherFile::host_per_rank && model.hosts.empty())
    fail("a file with one host per rank needs host names; take the machine from a host file or a node list");
  if (format == LauncherFile::blue_gene && !model.torus())
    fail("a map file needs a torus or a mesh, but the machine is a cluster");

  std::string text;
  for (int rank = 0; rank < plan.slots.count(); ++rank) {
    const Place place = model.place_of_slot(plan.slots[vertex_of(plan.pattern.ranks, plan.order, rank)]);
    if (format == LauncherFile::open_mpi) text += open_mpi_line(model, rank, place, cores_per_rank);
    if (format == LauncherFile::host_per_rank) text.append(model.hosts[place.node]).append("\n");
    if (format == LauncherFile::blue_gene) text += blue_gene_line(model, place);
  }
  return text;
}

}  // namespace haloport::placement
