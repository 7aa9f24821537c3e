// Ranks that can talk to each other.
#pragma once

#include "core/reducer.hpp"
#include "transport/channel/channel_end.hpp"
#include "transport/edge.hpp"
#include "transport/wait.hpp"

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport::transport {

/// An edge to another rank, which asks for the same one.
struct EdgeRequest {
  int peer = 0;
  int id = 0;    ///< tells apart the edges to one peer in one `connect`
  Lanes shared;  ///< if the route is shared memory
  Lanes mpi;     ///< if it is MPI
};

struct Connections {
  std::vector<std::unique_ptr<Edge>> edges;  ///< in the order of the requests
  std::string fallback;                      ///< why an edge on one node has to use MPI, if one has
};

/// Who calls `connect`.
enum class Meeting {
  whole_group,  ///< every rank, in one order
  peers_only,   ///< just the two ends, once for each id
};

/// Messages keep their order within a kind, and never pass for those of another.
enum class MessageKind { transfer, shift, collective };

/// Some ranks of a group, that make a group of their own.
struct Subgroup {
  std::vector<int> members;  ///< in their new order
  std::uint64_t id = 0;      ///< tells apart the subgroups that one rank is in
};

/// The length of a message to or from a rank.
struct Announcement {
  int rank = 0;
  std::size_t bytes = 0;
};

/// A message or a sum in flight.
class Request {
 public:
  virtual ~Request() = default;
  [[nodiscard]] virtual bool done() = 0;
};

/// Up to this length, a collective of `ranks` ranks sends all of its data in each of about log2(`ranks`)
/// rounds. Beyond it, MPI's algorithms send less.
constexpr std::size_t most_bytes_in_rounds(int ranks) {
  return (std::size_t{64} << 10) /
             static_cast<std::size_t>(std::bit_width(static_cast<unsigned>(ranks - 1) | 1U)) +
         128;
}

/// Every call that takes a `Describe` is collective. A reduction's `in` may be its `out`.
class Group {
 public:
  /// Never waits.
  virtual ~Group() = default;

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  /// This rank's number in the whole job, and the size of the job.
  [[nodiscard]] virtual int world_rank() const = 0;
  [[nodiscard]] virtual int world_size() const = 0;
  [[nodiscard]] virtual int world_rank_of(int rank) const = 0;

  /// Counts a collective call of the user's, which some rank may never make.
  void begin_collective() noexcept { ++collectives_; }
  [[nodiscard]] std::int64_t collectives() const noexcept { return collectives_; }

  /// Finds the ranks of this node: those on this host that give the same `node`. It comes before any
  /// `connect`.
  virtual void find_node(int node, bool shares_memory, Describe what) = 0;
  /// Whether a network lies between the two.
  [[nodiscard]] virtual bool on_another_node(int peer) const = 0;
  /// This rank and those to share memory with, in order.
  [[nodiscard]] virtual std::span<const int> node_ranks() const = 0;
  /// The lowest rank on this rank's host, whatever `find_node` was given.
  [[nodiscard]] int first_on_host() const noexcept { return first_on_host_; }
  /// The route that an edge to `peer` has taken last, or would try first.
  [[nodiscard]] virtual Route route_to(int peer) const = 0;
  /// Why the last edge to a peer on this node had to use MPI, if it had to.
  [[nodiscard]] virtual std::string fallback_to(int peer) const = 0;

  /// Null for a negative colour. Only a group `for_users` has a communicator for them.
  virtual std::unique_ptr<Group> split(int colour, int key, bool for_users, Describe what) = 0;
  /// Collective over its members alone. `call` names the caller in reports.
  virtual std::unique_ptr<Group> open_subgroup(const Subgroup& subgroup, std::string_view call) = 0;

  /// Waits only for the peers. If it throws on this rank, the peers' calls still return.
  virtual Connections connect(std::span<const EdgeRequest> requests, Meeting meeting, Describe what) = 0;

  /// Both ranks say this of each other before either opens a channel between them.
  virtual void allow_channels(int peer) = 0;
  virtual std::unique_ptr<ChannelEnd> open_channel(const ChannelRequest& request) = 0;

  /// Messages between two ranks, straight from and to these bytes, in order. Dropping one in flight is an
  /// error. A receive throws away a message that is too long.
  virtual std::unique_ptr<Request> start_send(int peer, MessageKind kind,
                                              std::span<const std::byte> bytes) = 0;
  virtual std::unique_ptr<Request> start_receive(int peer, MessageKind kind, std::span<std::byte> bytes) = 0;

  /// Gives each listed rank its length, and returns those that were given to this one, in any order. Another
  /// collective must come between two of these, or their messages could mix.
  virtual std::vector<Announcement> announce(std::span<const Announcement> lengths, Describe what) = 0;

  virtual void barrier(Patience patience, Describe what) = 0;
  virtual void broadcast(std::span<std::byte> bytes, int root, Describe what) = 0;
  /// Rank r gives the r-th of `size()` equal parts of `bytes`, and gets the others.
  virtual void all_gather(std::span<std::byte> bytes, Describe what) = 0;
  /// The same for the parts between `offsets`.
  virtual void all_gather(std::span<std::byte> bytes, std::span<const std::size_t> offsets,
                          Describe what) = 0;
  /// For more than `most_bytes_in_rounds` it blocks inside MPI, so a short one must come right before it.
  virtual void all_reduce(const std::byte* in, std::span<std::byte> out, const detail::Reducer& reducer,
                          Describe what) = 0;
  /// Leaves anything in rank 0's `values`.
  virtual void exclusive_scan(std::span<std::byte> values, const detail::Reducer& reducer, Describe what) = 0;
  /// In place. Collective, and the request can be dropped.
  virtual std::unique_ptr<Request> start_all_reduce(std::shared_ptr<std::byte> values, std::size_t bytes,
                                                    const detail::Reducer& reducer) = 0;

  /// How ranks meet and agree. It never matches a reduction of the user's.
  virtual void all_reduce_words(std::span<std::uint64_t> words, Reduction how, Describe what) = 0;

 protected:
  Group(int rank, int size) : rank_(rank), size_(size), first_on_host_(rank) {}

  void set_first_on_host(int rank) noexcept { first_on_host_ = rank; }

 private:
  int rank_;
  int size_;
  int first_on_host_;
  std::int64_t collectives_ = 0;
};

/// For the report of a wait that any rank may be the cause of.
inline auto waiting_for_all(std::string_view call, const Group& group) {
  return [call, &group] {
    return Wait{std::string(call), &group, no_rank, detail::concat("collective call ", group.collectives())};
  };
}

}  // namespace haloport::transport
