// What a Comm stands for.
#pragma once

#include "comm/two_levels.hpp"
#include "comm/whereabouts.hpp"
#include "core/access.hpp"
#include "transport/group.hpp"

#include <haloport/comm.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

namespace haloport::detail {

class StreamStore;

struct CommState {
  std::unique_ptr<transport::Group> group;
  std::optional<TwoLevels> levels{};
  /// To the ranks on this node that a shift or a transfer has involved; null where that takes MPI after all.
  std::map<int, std::unique_ptr<transport::Edge>> pipes{};
  std::shared_ptr<StreamStore> streams{};  ///< of one-off redistributions, shifts and products
  std::uint32_t process_grids = 0;         ///< made so far, the same on every rank
  std::uint64_t fingerprint = 0;           ///< equal for communicators of the same ranks in the same order
  std::optional<Whereabouts> whereabouts{};
  bool checks = false;  ///< HALOPORT_CHECK

  /// Collective the first time.
  TwoLevels& two_levels(std::string_view call) { return levels ? *levels : levels.emplace(*group, call); }
};

/// Reads the settings and finds the ranks' nodes. Collective.
Comm make_comm(std::unique_ptr<transport::Group> group);

inline transport::Group& group_of(const Comm& comm) { return *Access::state(comm).group; }

/// What all ranks must give a collective alike.
struct Arguments {
  int root = 0;
  Operand operand{};
  std::size_t count = 0;
};

/// Throws on all ranks unless they make the same call. Collective.
void compare_collective(transport::Group& group, const char* call, const Arguments& arguments);

/// Every collective of the user's comes through here.
inline CommState& begin_collective(const Comm& comm, const char* call, const Arguments& arguments = {}) {
  CommState& state = Access::state(comm);
  state.group->begin_collective();
  if (state.checks) compare_collective(*state.group, call, arguments);
  return state;
}

/// Throws unless the two have one length, and are the same data or do not overlap.
void check_in_out(const ConstItems& in, const Items& out, const char* call);

/// Sends `out` to one rank while `in` comes from another. Either may be `no_rank`, or both this rank.
void send_and_receive(CommState& comm, int to, std::span<const std::byte> out, int from,
                      std::span<std::byte> in, std::string_view call);

}  // namespace haloport::detail
