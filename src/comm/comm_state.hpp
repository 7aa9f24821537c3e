// What a Comm stands for.
#pragma once

#include "comm/hierarchical_collectives.hpp"
#include "comm/rank_locations.hpp"
#include "comm/signature.hpp"
#include "core/access.hpp"
#include "transport/group.hpp"

#include <haloport/comm.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

namespace haloport::detail {

class OneOffCalls;

/// A `Comm` from `ProcessGrid::along` before its first collective call. Until then it has no group of its
/// own.
struct UnopenedLine {
  Comm parent;
  transport::Subgroup subgroup;
  int rank = 0;
};

/// What ranks within an instance of an `Ensemble` are placed by, so that all instances get the same order.
struct InstanceRank {
  Machine first_instance;  ///< its slots, in the order of its ranks
  int rank = 0;            ///< this rank's number in its instance
};

struct CommState {
  std::unique_ptr<transport::Group> group;  ///< null while there is a `line`
  std::optional<HierarchicalCollectives> levels{};
  bool checks = false;          ///< HALOPORT_CHECK
  bool sum_unfinished = false;  ///< whether a `PendingSum` was destroyed by mistake
  std::optional<UnopenedLine> line{};
  /// To the ranks on this node that a shift or a transfer has involved; null where that takes MPI after all.
  /// An unopened line has one to any rank, by its number in the parent.
  std::map<int, std::unique_ptr<transport::Edge>> pipes{};
  std::shared_ptr<OneOffCalls> one_off_calls{};
  std::uint32_t process_grids = 0;  ///< made so far, the same on every rank
  std::uint64_t fingerprint = 0;    ///< equal for communicators of the same ranks in the same order
  std::optional<RankLocations> locations{};
  std::optional<InstanceRank> instance{};

  [[nodiscard]] int rank() const { return line ? line->rank : group->rank(); }
  /// The group that carries messages between two ranks: for an unopened line, that of its parent.
  [[nodiscard]] transport::Group& peer_group() const;
  /// A rank's number in `peer_group`; `no_rank` stays.
  [[nodiscard]] int in_peer_group(int peer) const {
    return line && peer != no_rank ? line->subgroup.members[static_cast<std::size_t>(peer)] : peer;
  }

  /// For a collective call, which opens them if it is the first.
  HierarchicalCollectives& hierarchy(const Signature& signature) {
    return levels ? *levels : levels.emplace(*group, signature.name());
  }
};

/// Reads the settings and finds the ranks' nodes. Collective.
Comm make_comm(std::unique_ptr<transport::Group> group);

/// Some ranks of `parent`, this one among them. Involves no other rank.
Comm make_line(const Comm& parent, transport::Subgroup subgroup);
/// Gives an unopened line its group. Collective over the line.
void open_line(CommState& state, std::string_view call);

/// A line has a group only from its first collective call on, so all else must not ask for that of a line.
inline transport::Group& group_of(const Comm& comm) {
  CommState& state = Access::state(comm);
  if (!state.group) open_line(state, "a collective call");
  return *state.group;
}

inline transport::Group& CommState::peer_group() const { return line ? group_of(line->parent) : *group; }

/// Why `call` is refused after a sum that was never finished, or else nothing. It tells of each only once.
std::string take_unfinished_sum(CommState& state, std::string_view call);

/// The rare steps of `begin_collective`.
void prepare_collective(CommState& state, const Signature& signature);

/// Every collective of the user's comes through here.
inline CommState& begin_collective(const Comm& comm, const Signature& signature) {
  CommState& state = Access::state(comm);
  if (!state.group || state.checks || state.sum_unfinished) {
    prepare_collective(state, signature);
  } else {
    state.group->begin_collective();
  }
  return state;
}

/// The same for one whose data does not carry the signature: the ranks of each node compare theirs first.
inline transport::Group& begin_and_compare(const Comm& comm, const Signature& signature) {
  CommState& state = begin_collective(comm, signature);
  state.hierarchy(signature).compare(signature);
  return *state.group;
}

/// Throws unless the two start at the same address, or do not overlap.
void check_overlap(const ConstItems& in, const Items& out, CommCall call);
/// The same, and unless they have one length.
void check_in_out(const ConstItems& in, const Items& out, CommCall call);

/// Throws if the data lies on a GPU. The two above check that too.
void check_on_host(const ConstItems& data, CommCall call);

/// Sends `out` to one rank while `in` comes from another. Either may be `no_rank`, or both this rank.
void send_and_receive(CommState& comm, int to, const ConstItems& out, int from, const Items& in,
                      CommCall call);

}  // namespace haloport::detail
