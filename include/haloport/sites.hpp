/// \file
#pragma once

#include <haloport/comm.hpp>
#include <haloport/machine.hpp>

#include <memory>

namespace haloport {

namespace detail {
struct SitesState;
}

/// Where the ranks of a communicator run. Copies are cheap.
class HALOPORT_API Sites {
 public:
  /// No sites, until some are assigned.
  Sites() = default;
  /// Collective.
  explicit Sites(const Comm& comm);

  /// The communicator to which every rank number here refers.
  [[nodiscard]] const Comm& comm() const;
  /// All of `HALOPORT_MACHINE`, if that is set. Otherwise what was detected: the nodes of this communicator
  /// in order of their lowest rank, with a slot for each rank.
  [[nodiscard]] const Machine& machine() const;

  /// This rank's place on `machine()`.
  [[nodiscard]] Place place() const { return place(comm().rank()); }
  /// A rank's place on `machine()`.
  [[nodiscard]] Place place(int rank) const;
  /// The rank at a place; `no_rank` if none of this communicator runs there.
  [[nodiscard]] int rank_at(const Place& place) const;

  /// The ranks on this rank's node, in order of their slots. Collective.
  [[nodiscard]] Comm node() const;
  /// The ranks that have this rank's number in their `node()`, in order of their nodes. Collective.
  [[nodiscard]] Comm across_nodes() const;
  /// The ranks in this rank's `Machine::pset`, in order of their nodes and then slots. Collective.
  [[nodiscard]] Comm pset() const;
  /// The ranks that have this rank's number in their `pset()`, in order of their psets. Collective.
  [[nodiscard]] Comm across_psets() const;

  /// Whether this stands for sites.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Sites";
  std::shared_ptr<const detail::SitesState> state_;
};

}  // namespace haloport
