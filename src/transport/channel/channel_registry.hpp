// A group's record of its channels, so that either end can be destroyed at any time, or never be made.
#pragma once

#include "transport/mpi/mailbox.hpp"

#include <mpi.h>

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <set>

namespace haloport::transport {

class MpiChannel;
class ConnectionManager;

/// A sender's last control message says how much it sent. Once the receiver is destroyed too, its rank
/// discards the unreceived messages and releases the tag. Every call needs `control_lock()`.
class ChannelRegistry {
 public:
  /// What is left of a destroyed receiver.
  struct RetiredReceiver {
    int peer = 0;
    Subject subject;
    std::int64_t posted = 0;                 ///< the number of receives
    MPI_Request request = MPI_REQUEST_NULL;  ///< the last of them, if it is being cancelled
    std::shared_ptr<std::byte> buffer{};

    /// Whether no receive is pending. A cancelled one is taken off `posted`.
    bool receive_done();
  };

  explicit ChannelRegistry(ConnectionManager& manager) : manager_(&manager) {}

  void allow(int peer) { peers_[peer]; }
  Tags& tags(int peer) { return peers_.at(peer).tags; }

  void add(MpiChannel& channel) { open_.insert(&channel); }
  void remove(MpiChannel& channel) { open_.erase(&channel); }
  void retire_receiver(RetiredReceiver receiver) { retired_.push_back(std::move(receiver)); }

  /// Closes every channel and sends `end_of_channels` to every peer. Later calls do nothing.
  void close_all();
  /// Frees what both ends have closed. Returns whether all peers have sent `end_of_channels` and nothing is
  /// left.
  bool reap();

 private:
  struct Peer {
    Tags tags{first_channel_tag, last_tag};
    bool gone = false;
  };

  bool try_release(RetiredReceiver& receiver);
  void drain(int peer, const ControlMessage& last_round, std::int64_t received);

  ConnectionManager* manager_;
  std::map<int, Peer> peers_;
  std::set<MpiChannel*> open_;
  std::list<RetiredReceiver> retired_;
  bool closed_ = false;
};

}  // namespace haloport::transport
