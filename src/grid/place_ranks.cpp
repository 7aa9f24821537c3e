#include "grid/place_ranks.hpp"

#include "comm/comm_state.hpp"
#include "comm/rank_locations.hpp"
#include "core/settings.hpp"
#include "diagnosis/profile.hpp"
#include "grid/grid_state.hpp"
#include "machine/model.hpp"
#include "placement/run_time.hpp"

#include <algorithm>
#include <cmath>

namespace haloport {

using namespace detail;
using placement::Renumbering;

namespace {

// Only rank 0 searches, so that ranks agree even where their processors round differently.
Renumbering search_on_first_rank(const Comm& comm, const Machine& job, const PlacementSpec& spec,
                                 std::string_view call) {
  transport::Group& group = group_of(comm);
  Renumbering order;
  Agreement agreement(group, std::string(call));
  agreement.attempt([&] {
    order = group.rank() == 0 ? placement::renumber(job, spec, call)
                              : Renumbering{spec.ranks, topology::Table<int>(group.size())};
  });
  agreement.settle();
  const auto what = [&] { return agreement.waiting(); };
  group.broadcast(std::as_writable_bytes(std::span(order.ranks.begin(), order.ranks.end())), 0, what);
  group.broadcast(std::as_writable_bytes(std::span(order.new_rank)), 0, what);
  return order;
}

// This is used only for advice, so a machine that cannot be detected is no error. Detection fails on all
// ranks or on none.
std::optional<Unplaced> what_placement_needs(const Comm& comm, const PlacementSpec& spec,
                                             std::string_view call) {
  if (std::ssize(group_of(comm).node_ranks()) == comm.size()) return std::nullopt;
  try {
    return Unplaced{machine_for_placement(comm, call), spec};
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Makes no communicator if nothing moves.
Comm renumbered(const Comm& comm, const topology::Table<int>& new_rank) {
  if (new_rank == topology::first_numbers(comm.size())) return comm;
  const int mine = new_rank[comm.rank()];
  return comm.split(mine == no_rank ? -1 : 0, mine);
}

}  // namespace

ProcessGrid detail::place_ranks(const Comm& comm, const PlacementRequest& request, Agreement& agreement,
                                std::string_view call, std::string_view remedy) {
  const PlacementSpec& spec = request.spec;
  Renumbering order;
  agreement.attempt([&] {
    agreement.same("reorder is", request.reorder, remedy);
    agreement.same("numbering is", name_of(spec.numbering), remedy);
    agreement.same("traffic is", spec.traffic == Traffic::halo ? "halo" : "transpose", remedy);
    agreement.same("divide is", spec.divide, remedy);
    agreement.same("leave_out is", spec.leave_out, remedy);
    order = placement::in_order(placement::ranks_for_domain(comm.size(), spec, call), comm.size());
  });
  agreement.settle();

  std::optional<Unplaced> unplaced;
  if (!request.reorder) {
    unplaced = what_placement_needs(comm, spec, call);
  } else if (comm.size() > 1) {
    const Machine job = machine_for_placement(comm, call);
    if (placement::has_structure(job)) order = search_on_first_rank(comm, job, spec, call);
    if (settings().shuffle != 0) order = placement::shuffled(order.ranks, comm.size(), settings().shuffle);
  }
  const Comm placed = renumbered(comm, order.new_rank);
  if (!placed) return {};
  ProcessGrid processes =
      make_process_grid(placed, std::make_shared<RankMap>(order.ranks, spec.periodic, spec.numbering),
                        request.reorder, std::move(unplaced));
  if (settings().profile && placed.rank() == 0) {
    if (const std::string saving = saving_text(processes); !saving.empty()) {
      diagnosis::add_remark(concat(call,
                                   spec.cells.empty() ? "" : concat(" of ", shape_text(spec.cells), " cells"),
                                   " on ", shape_text(order.ranks), " ranks: ", saving));
    }
  }
  return processes;
}

std::string detail::saving_text(const ProcessGrid& processes) {
  const std::optional<Unplaced>& unplaced = Access::state(processes).unplaced;
  if (!unplaced) return {};
  const placement::Saving saving = placement::saving_of_renumbering(unplaced->machine, unplaced->spec);
  const long percent = std::lround(100 * saving.share);
  if (percent < 1) return {};
  return concat("reorder would save ", percent, "% of the traffic between nodes",
                saving.ranks != processes.ranks() ? concat(", on ", shape_text(saving.ranks), " ranks") : "");
}

ProcessGrid ProcessGrid::of_machine(const Comm& comm) {
  constexpr std::string_view call = "ProcessGrid::of_machine";
  const topology::Model& model = Access::state(locations_of(comm, call).own);
  // Every rank sees the same machine, so all of them throw or none does.
  const int slots = model.most_slots();
  if (std::int64_t{slots} * model.nodes() != comm.size()) {
    fail(call, ": ", counted(comm.size(), "rank"), " do not fill ", counted(model.nodes(), "node"), " with ",
         slots, " each; start equally many ranks on every node of the machine");
  }
  Index ranks = model.torus() ? model.shape : Index{model.nodes()};
  PerAxis<bool> periodic = model.torus() ? model.wraps : PerAxis<bool>{false};
  if (ranks.size() < max_axes) {
    ranks.push_back(slots);
    periodic.push_back(false);
  } else if (slots > 1) {
    fail(call, ": the machine's ", max_axes, " axes leave none for the slots; use Sites::across_nodes first");
  }
  topology::Table<int> slot_of_rank(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) slot_of_rank[rank] = model.launch_slot(rank);
  return make_process_grid(renumbered(comm, slot_of_rank), std::make_shared<RankMap>(ranks, periodic), true);
}

}  // namespace haloport
