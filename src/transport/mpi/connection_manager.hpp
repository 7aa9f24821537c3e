// What one group needs to open and close edges. It outlives its group until the peers have closed their ends
// too, so that no destructor has to wait.
#pragma once

#include "transport/channel/channel_registry.hpp"
#include "transport/edge.hpp"
#include "transport/mpi/communicators.hpp"
#include "transport/mpi/mailbox.hpp"
#include "transport/mpi/mpi_edge.hpp"
#include "transport/shared/block_pool.hpp"

#include <mpi.h>

#include <list>
#include <map>
#include <memory>
#include <vector>

namespace haloport::transport {

/// Requests, and the memory that they use.
struct InFlight {
  std::vector<MPI_Request> requests;
  std::shared_ptr<std::byte> memory;
};

/// Every call needs `control_lock()`.
class ConnectionManager : public std::enable_shared_from_this<ConnectionManager> {
 public:
  explicit ConnectionManager(const Communicators& communicators)
      : communicators_(communicators), mailbox_(communicators.own) {}

  [[nodiscard]] const Communicators& communicators() const noexcept { return communicators_; }
  [[nodiscard]] MPI_Comm own() const noexcept { return communicators_.own; }
  [[nodiscard]] MPI_Comm users() const noexcept { return communicators_.users; }
  Mailbox& mailbox() noexcept { return mailbox_; }
  BlockPool& pool(int peer) { return peers_[peer].pool; }

  Tags& edge_tags(int peer) { return peers_[peer].edge_tags; }
  ChannelRegistry& channels() noexcept { return channels_; }

  /// Keeps the memory until the requests have completed.
  void keep(std::shared_ptr<InFlight> work);

  /// An edge through MPI, which frees `receive_tag` when both ends have closed it.
  std::unique_ptr<Edge> open_mpi_edge(int peer, int send_tag, int receive_tag, const Lanes& lanes);

  /// Collects control messages, and frees what both ends have closed. Returns whether nothing is in flight.
  bool reap();
  /// Closes what is still open, because the group is gone or MPI is about to end.
  void close_all();

 private:
  class MpiEdgeHandle;
  using MpiEdges = std::list<std::shared_ptr<MpiEdge>>;

  struct Peer {
    BlockPool pool;
    Tags edge_tags{first_edge_tag, first_channel_tag - 1};
  };

  void close(MpiEdges::iterator edge);

  Communicators communicators_;
  Mailbox mailbox_;
  std::map<int, Peer> peers_;
  MpiEdges open_;
  MpiEdges closing_;
  ChannelRegistry channels_{*this};
  std::list<std::shared_ptr<InFlight>> kept_;
};

}  // namespace haloport::transport
