// A channel to another rank.
#pragma once

#include "transport/channel/channel_end.hpp"
#include "transport/group.hpp"
#include "transport/mpi/connection_manager.hpp"
#include "transport/mpi/handshake.hpp"

#include <mpi.h>

#include <deque>
#include <memory>
#include <optional>

namespace haloport::transport {

/// The two ends are made at different times, and neither may wait for the other. So the opening rounds send a
/// copy through MPI, each with a control message that names the tag, while the handshake runs alongside. The
/// last of these messages tells the receiver to switch to shared memory, or to MPI without the copy.
class MpiChannel final : public ChannelEnd {
 public:
  /// Needs `control_lock()`. The group outlives it.
  MpiChannel(const Group& group, std::shared_ptr<ConnectionManager> manager, const ChannelRequest& request,
             bool on_node);
  MpiChannel(const MpiChannel&) = delete;
  MpiChannel& operator=(const MpiChannel&) = delete;
  ~MpiChannel() override;

  [[nodiscard]] Route route() const noexcept override { return copying_ ? copying_->route() : Route::mpi; }
  [[nodiscard]] bool can_start() override;
  void start() override;
  [[nodiscard]] bool done() override;

  /// Hands what is in flight to the ConnectionManager. Needs `control_lock()`.
  void close();

 private:
  enum class Next : std::int64_t { opening_round, settled };

  void send_opening_round();
  void post_receive();
  bool read_round_message();
  bool advance_handshake();
  void settle();
  void check_open() const;
  void finish_sending();
  [[nodiscard]] Wait last_wait() const;

  const Group* group_;
  std::shared_ptr<ConnectionManager> manager_;
  ChannelRequest request_;
  Subject subject_;
  EdgeRequest edge_request_;
  std::optional<Handshake> handshake_;
  std::optional<CopyingChannel> copying_;
  std::deque<std::shared_ptr<InFlight>> copies_;
  std::optional<Next> next_;  // from this round's control message, once the receiver has it
  MPI_Request transfer_ = MPI_REQUEST_NULL;
  int tag_ = 0;
  std::int64_t messages_ = 0;
  bool opening_ = true;
  bool closed_ = false;
};

}  // namespace haloport::transport
