/// \file
#pragma once

#include <haloport/machine.hpp>
#include <haloport/per_axis.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace haloport {

namespace placement {
struct Plan;
}

/// What the ranks of a grid send to each other.
enum class Traffic {
  halo,      ///< a face to each neighbour
  transpose  ///< an equal share of a rank's cells to every rank in its line, along each axis
};

/// Options of a `Placement`.
struct PlacementSpec {
  /// Cells along each axis. Without them every face counts 1, or every rank transposes 1.
  Index cells{};
  /// Ranks along each axis. Entries of 0 (the default) are chosen for the cells and the machine together.
  Index ranks{};
  /// Which axes wrap round. By default none does.
  PerAxis<bool> periodic{};
  /// The traffic to make cheap.
  Traffic traffic = Traffic::halo;
  /// Bytes sent along each axis for one cell; 0 for an axis without traffic.
  Index bytes = 1;
  /// The program's numbering, which decides what the launch order costs and what launcher files say.
  /// `MPI_Cart_create` numbers row-major; WRF and MILC number column-major.
  Order numbering = Order::row_major;
  /// Whether chosen entries of `ranks` must divide `cells`.
  bool divide = false;
  /// Whether the grid may have fewer ranks than the machine has slots.
  bool leave_out = false;
  /// Whether the grid's rank 0 must stay where the launcher starts rank 0.
  bool keep_first = false;
  /// Scales the bound on the search's work, from 0 (no local search) to 1000.
  double effort = 1;
  /// Seeds the local search. The same machine and spec always give the same placement.
  std::uint64_t seed = 0;
};

/// What a placement asks of the network. The traffic between two ranks counts once, not once each way.
struct Loads {
  /// Bytes times hops.
  double cost = 0;
  /// The most bytes between one node and all others.
  double busiest_node = 0;
  /// The most bytes over one link. Not counted for transposes between over 2^26 pairs of a torus's nodes.
  std::optional<double> busiest_link{};
  /// Bytes between the NUMA domains of a node, over all nodes. They are no part of `cost`.
  double between_domains = 0;
};

/// Files that make a launcher start ranks at their places.
enum class LauncherFile {
  open_mpi,       ///< a rank file
  host_per_rank,  ///< for `SLURM_HOSTFILE` and Hydra
  cray,           ///< `MPICH_RANK_ORDER`
  blue_gene       ///< a map file
};

/// The ranks along each axis that `Placement(machine, spec)` has.
[[nodiscard]] HALOPORT_API Index choose_ranks(const Machine& machine, const PlacementSpec& spec);

/// A place on a machine for every rank of a process grid. Grid ranks count with the last axis fastest.
/// Nothing here communicates, and copies are cheap.
class HALOPORT_API Placement {
 public:
  /// No placement, until one is assigned.
  Placement() = default;
  /// Searches for the cheapest placement. It never costs more than the launch order.
  Placement(const Machine& machine, const PlacementSpec& spec);

  /// The same grid where the launcher alone would put it.
  [[nodiscard]] Placement unplaced() const;

  /// The machine.
  [[nodiscard]] const Machine& machine() const;
  /// Ranks along each axis.
  [[nodiscard]] Index ranks() const;
  /// Which axes wrap round.
  [[nodiscard]] PerAxis<bool> periodic() const;
  /// The number of ranks in the grid.
  [[nodiscard]] int size() const;

  /// The place of a grid rank.
  [[nodiscard]] Place place(int rank) const;
  /// The rank that the launcher starts at `place(rank)`.
  [[nodiscard]] int launch_rank(int rank) const;
  /// The strategy that found it, such as "blocks".
  [[nodiscard]] std::string strategy() const;

  /// Counts the traffic.
  [[nodiscard]] Loads loads() const;
  /// No placement of this grid on this machine costs less.
  [[nodiscard]] double lower_bound() const;

  /// The text of a launcher file, with the ranks numbered in the spec's `numbering`.
  [[nodiscard]] std::string file_text(LauncherFile format, int cores_per_rank = 1) const;

  /// Whether this stands for a placement.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Placement";
  std::shared_ptr<const placement::Plan> state_;
};

}  // namespace haloport
