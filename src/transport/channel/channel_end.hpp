// One end of a one-way transfer that is repeated with one buffer.
#pragma once

#include "transport/edge.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace haloport::transport {

struct ChannelRequest {
  int peer = 0;
  bool sends = false;
  /// With the sender's rank, these two identify a channel within its group.
  int direction = 0;
  std::uint64_t number = 0;
  std::span<std::byte> buffer{};
  std::shared_ptr<std::byte> owner{};  ///< of the buffer; null if it is the user's
};

class ChannelEnd {
 public:
  virtual ~ChannelEnd() = default;

  [[nodiscard]] virtual Route route() const noexcept = 0;
  /// Whether `start` may be called. Only a sender that is far ahead of its receiver has to wait for it.
  [[nodiscard]] virtual bool can_start() = 0;
  virtual void start() = 0;
  /// After `start`: whether the user may touch the buffer again.
  [[nodiscard]] virtual bool done() = 0;
};

[[noreturn]] void refuse_channel_sizes(int sender, std::size_t sent, std::size_t expected);

/// Copies through an edge that holds a whole transfer, so that a sender is done as soon as it has started.
/// The receiver returns the edge's buffers by sending empty messages.
class CopyingChannel final : public ChannelEnd {
 public:
  [[nodiscard]] static Lanes lanes_for(std::size_t bytes);

  CopyingChannel(std::unique_ptr<Edge> edge, const ChannelRequest& request);

  [[nodiscard]] Route route() const noexcept override { return edge_->route(); }
  [[nodiscard]] bool can_start() override { return !sends_ || take_back(); }
  void start() override;
  [[nodiscard]] bool done() override;

 private:
  [[nodiscard]] std::span<std::byte> piece(std::size_t lane) const;
  bool take_back();

  std::unique_ptr<Edge> edge_;
  std::span<std::byte> buffer_;
  bool sends_;
  std::size_t piece_bytes_;
  std::size_t lanes_;
  std::size_t present_;  // lanes whose buffer is at this end
};

}  // namespace haloport::transport
