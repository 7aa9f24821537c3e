// Messages whose lengths change from round to round. Each neighbour has an edge, and its first piece carries
// the length, so there is no round of counts. Any other rank is reached by the sparse exchange.
#pragma once

#include "comm/agreement.hpp"
#include "comm/pipe.hpp"
#include "diagnosis/profile.hpp"
#include "particles/elastic_buffer.hpp"

#include <haloport/comm.hpp>

#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace haloport::detail {

/// What every rank has to know after a round.
enum RoundNews : unsigned {
  some_failed = 1,  ///< or ranks differ in their signatures
  some_far = 2,     ///< a message is for a rank that is no neighbour
  some_need_edges = 4,
  some_have_ghosts = 8,  ///< these two are the findings of `GhostMark::look_at`
  some_are_unmarked = 16,
};

/// The news of all ranks together, with `some_failed` if their signatures differ. It takes one reduction.
unsigned news_of_all(const Comm& comm, unsigned news, std::uint64_t signature = 0);

class MessageExchange {
 public:
  struct Message {
    int rank = no_rank;
    std::size_t count = 0;  ///< of particles
    std::span<std::byte> bytes{};
  };

  /// Opens an edge to each of the ranks, which are in order and each list this one. Collective.
  MessageExchange(const Comm& comm, const std::vector<int>& neighbours, std::string call);

  /// Begins a round, in which each rank has a slot: this one, its neighbours, and the others that `slot_of`
  /// is asked for.
  void begin_round();
  /// Lets the buffers shrink that were too large in the last rounds. Nothing that they hold is needed any
  /// more.
  void trim() noexcept;
  [[nodiscard]] std::size_t slot_of(int rank);
  [[nodiscard]] std::size_t slots() const noexcept { return peers_.size(); }
  [[nodiscard]] int rank_of(std::size_t slot) const noexcept { return peers_[slot].rank; }
  /// Where to write a slot's message.
  [[nodiscard]] std::span<std::byte> compose(std::size_t slot, std::size_t count, std::size_t bytes);

  /// Exchanges the neighbours' messages, and returns all ranks' news. It takes at most one reduction.
  /// Collective.
  unsigned swap_with_neighbours(std::uint64_t signature, unsigned news, const std::string& call);
  /// The other messages, after `some_far`. With `befriends`, their ranks become neighbours if there is room.
  /// Collective.
  void send_far(bool befriends, const std::string& call);
  /// Those that have come with particles, in the order of their senders. This rank's own is among them.
  [[nodiscard]] std::span<const Message> arrivals();

  [[nodiscard]] std::size_t neighbours() const noexcept { return neighbours_; }
  [[nodiscard]] std::size_t buffer_bytes() const noexcept;

 private:
  struct Header {
    std::uint64_t signature = 0;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;  // with the header
    std::uint64_t news = 0;
  };

  struct Peer;
  struct Receiver {
    void operator()(std::size_t offset, std::span<const std::byte> piece) const;
    Peer* peer;
  };

  struct Peer {
    int rank = no_rank;
    std::unique_ptr<transport::Edge> edge{};
    std::size_t first_piece = 0;  // through MPI
    ElasticBuffer out_buffer{};
    ElasticBuffer in_buffer{};
    std::size_t count = 0;
    std::span<std::byte> out{};
    std::span<std::byte> in{};
    std::optional<Pipe<Receiver>> pipe{};  // in shared memory
    int pieces_left = 0;
  };

  static Header header_of(std::span<const std::byte> message);
  void connect(std::size_t first_slot);
  void send(Peer& peer);
  static bool advance(Peer& peer);

  Comm comm_;
  std::string call_;
  diagnosis::ProfileCounters* counters_;
  std::deque<Peer> peers_;  // this rank, its neighbours, and those of this round alone
  std::map<int, std::size_t> slots_;
  std::size_t neighbours_ = 0;
  bool all_are_neighbours_ = false;  // of each other, so that the messages themselves bring all news
  std::vector<Message> arrivals_;
  std::int64_t rounds_ = 0;
};

}  // namespace haloport::detail
