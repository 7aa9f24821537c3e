// How the two ends of an edge agree on its route.
#pragma once

#include "transport/group.hpp"
#include "transport/mpi/connection_manager.hpp"

#include <cstdint>
#include <memory>
#include <string>

namespace haloport::transport {

/// An offer holds a file descriptor until it is answered, and a process often has only 1024.
inline constexpr int most_segments_on_offer = 64;

/// On one node the owner offers a block by each `SharingMethod` until its peer has mapped one. Failing that,
/// and between nodes, each end sends the other an MPI tag. No step waits, and each needs `control_lock()`.
class Handshake {
 public:
  enum class Role { owner, peer, remote };
  /// What to make if no memory can be shared.
  enum class Otherwise { edge, nothing };

  Handshake(ConnectionManager& manager, const EdgeRequest& request, std::uint64_t call, Role role,
            Otherwise otherwise);

  /// Takes every step that the received control messages allow. Returns whether the handshake is complete.
  bool advance(bool may_offer);

  /// After the handshake: the edge, or null with `Otherwise::nothing`. Throws if no MPI tag was free.
  std::unique_ptr<Edge> edge();
  /// Why sharing memory failed; empty if it worked or was not tried.
  [[nodiscard]] const std::string& fallback() const noexcept { return fallback_; }

 private:
  enum class Step { offer, await_answer, await_offer, send_tag, await_tag, over };

  bool offer();
  bool await_answer();
  bool await_offer();
  bool send_tag();
  bool await_tag();

  void post(Subject::Kind kind, ControlMessage message, const std::string& reason = {});
  std::optional<ControlMessage> take(Subject::Kind kind);

  ConnectionManager* manager_;
  const EdgeRequest* request_;
  std::uint64_t call_;
  Role role_;
  Step last_resort_;
  Step step_;
  SharingMethod method_ = SharingMethod::memfd;
  BlockPool::Offer offer_;
  int send_tag_ = 0;
  int receive_tag_ = 0;
  std::string fallback_;
};

}  // namespace haloport::transport
