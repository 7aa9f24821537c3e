// The short messages with which ranks open and close edges.
#pragma once

#include "transport/shared/block_pool.hpp"

#include <mpi.h>

#include <array>
#include <compare>
#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace haloport::transport {

/// The tags, up to the 32767 that every MPI has. An edge's receiver picks its tag, and a channel's sender.
inline constexpr int control_tag = 0;
inline constexpr int first_message_tag = 1;     ///< one for each `MessageKind`
inline constexpr int first_collective_tag = 4;  ///< one for each call of `ShortCollectives`
inline constexpr int announcement_tag = 9;
inline constexpr int first_subgroup_tag = 10;  ///< Open MPI makes a subgroup with ordinary messages
inline constexpr int first_edge_tag = 17;
inline constexpr int first_channel_tag = 16384;
inline constexpr int last_tag = 32767;

/// The tags of one range that are free towards one peer.
class Tags {
 public:
  Tags(int first, int last) : next_(first), last_(last) {}

  /// 0 if all are taken.
  int take() {
    if (returned_.empty()) return next_ <= last_ ? next_++ : 0;
    const int tag = returned_.back();
    returned_.pop_back();
    return tag;
  }
  void give_back(int tag) { returned_.push_back(tag); }

 private:
  int next_;
  int last_;
  std::vector<int> returned_;
};

/// What a message is about.
struct Subject {
  enum class Kind : std::int32_t {
    offer,            ///< owner to peer: `block`, or `reason` if there is none
    answer,           ///< peer to owner: `reason` if the block could not be mapped
    tag,              ///< either way: `tag` is the one to send on, or 0 if none is free
    closed,           ///< either way: `count` messages were sent on the tag `id`
    round,            ///< a channel's sender: `bytes` follow on `tag`; `count` says what comes next
    last_round,       ///< a channel's sender is gone, having sent `count` times `bytes` on `tag`
    released,         ///< a channel's receiver is gone too, and `tag` is free
    end_of_channels,  ///< no message about any channel follows
    arrived,  ///< a member of the subgroup `call` has reached round `id` of their meeting, with `count`
  };

  Kind kind = Kind::offer;
  std::int32_t id = 0;
  std::uint64_t call = 0;  ///< which `connect` on the group, or which channel

  [[nodiscard]] Subject as(Kind other) const { return {other, id, call}; }
  friend auto operator<=>(const Subject&, const Subject&) = default;
};

struct ControlMessage {
  Subject subject{};
  int tag = 0;
  std::int64_t count = 0;
  std::size_t bytes = 0;
  BlockAddress block{};
  std::array<char, 96> reason{};
};

/// Messages wait here until they are asked for, so ranks can handle them in any order. Nothing blocks.
class Mailbox {
 public:
  explicit Mailbox(MPI_Comm comm) : comm_(comm) {}

  void post(int peer, const ControlMessage& message);
  /// Takes in what has arrived.
  void collect();
  /// The oldest collected message from `peer` on this subject.
  std::optional<ControlMessage> take(int peer, const Subject& subject);
  /// Any collected message of this kind from `peer`.
  std::optional<ControlMessage> take_any(int peer, Subject::Kind kind);

  /// Whether every posted message had left by the last `collect`.
  [[nodiscard]] bool all_sent() const noexcept { return outgoing_.empty(); }

 private:
  struct Outgoing {
    ControlMessage message;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  MPI_Comm comm_;
  std::list<Outgoing> outgoing_;
  std::multimap<std::pair<int, Subject>, ControlMessage> incoming_;
};

}  // namespace haloport::transport
