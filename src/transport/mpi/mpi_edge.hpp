// The buffers and requests of an edge through MPI. They outlive the edge until MPI has let go of them.
#pragma once

#include "core/memory.hpp"
#include "transport/edge.hpp"
#include "transport/mpi/mailbox.hpp"

#include <mpi.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace haloport::transport {

/// All lanes share one tag in each direction: MPI keeps their order.
class MpiEdge {
 public:
  MpiEdge(MPI_Comm comm, int peer, int send_tag, int receive_tag)
      : comm_(comm), peer_(peer), send_tag_(send_tag), receive_tag_(receive_tag) {}

  /// Throws if memory runs out. It must be closed all the same.
  void allocate(const Lanes& lanes);

  [[nodiscard]] int peer() const noexcept { return peer_; }
  [[nodiscard]] int receive_tag() const noexcept { return receive_tag_; }

  /// As in `Edge`.
  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept { return lanes_[lane].mine; }
  void expect(std::size_t lanes);
  void send(std::size_t lane, std::span<const std::byte> out, std::span<std::byte> in = {});
  [[nodiscard]] bool arrived(std::size_t lane);
  std::span<std::byte> take(std::size_t lane) noexcept;

  /// Tells the peer, once, that nothing more will come. Posted receives stay, so that its sends can end.
  void close(Mailbox& mailbox);
  /// After `close`: whether both ends have closed and no message is left, so that the tag is free.
  [[nodiscard]] bool drained(Mailbox& mailbox);
  /// After `close`, when the edge is gone: frees the buffers if MPI does not hold them.
  void release_buffers();

 private:
  struct Lane {
    std::byte* mine = nullptr;
    std::byte* spare = nullptr;
    std::size_t capacity = 0;
    std::span<std::byte> incoming{};  // the room of the posted receive, and then what it has got
    std::int64_t message = -1;  // which of the peer's messages the posted receive gets, if one is posted
    MPI_Request receiving = MPI_REQUEST_NULL;
    MPI_Request sending = MPI_REQUEST_NULL;
  };

  void post_receive(Lane& lane, std::span<std::byte> in = {});
  void discard_unread(std::int64_t peer_sent);
  [[nodiscard]] bool quiet();

  MPI_Comm comm_;
  int peer_;
  int send_tag_;
  int receive_tag_;
  std::vector<Lane> lanes_;
  std::vector<std::shared_ptr<std::byte>> memory_;
  std::int64_t sent_ = 0;
  std::int64_t posted_ = 0;
  bool closed_ = false;
  bool peer_closed_ = false;
};

}  // namespace haloport::transport
