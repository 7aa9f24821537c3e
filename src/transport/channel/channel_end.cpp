#include "transport/channel/channel_end.hpp"

#include "core/memory.hpp"
#include "core/text.hpp"

#include <algorithm>

namespace haloport::transport {

namespace {

constexpr std::size_t claimed_bytes = 2048;

std::size_t channel_piece(std::size_t bytes) {
  return std::max<std::size_t>(16 << 10, detail::round_up(bytes / 32, detail::cache_line));
}

std::size_t channel_lanes(std::size_t bytes) {
  return bytes == 0 ? 1 : (bytes - 1) / channel_piece(bytes) + 1;
}

}  // namespace

void refuse_channel_sizes(int sender, std::size_t sent, std::size_t expected) {
  detail::fail("Channel: rank ", sender, " sends ", sent,
               " bytes, but the receive channel that pairs with it has ", expected,
               "; give both one size, and make the channels of a direction in the same order at both ends");
}

Lanes CopyingChannel::lanes_for(std::size_t bytes) {
  return {.capacities = std::vector(channel_lanes(bytes), std::min(bytes, channel_piece(bytes))),
          .alignment = bytes >= 256 ? detail::cache_line : 1};
}

CopyingChannel::CopyingChannel(std::unique_ptr<Edge> edge, const ChannelRequest& request)
    : edge_(std::move(edge)),
      buffer_(request.buffer),
      sends_(request.sends),
      piece_bytes_(channel_piece(buffer_.size())),
      lanes_(channel_lanes(buffer_.size())),
      present_(lanes_) {}

std::span<std::byte> CopyingChannel::piece(std::size_t lane) const {
  const std::span<std::byte> rest = buffer_.subspan(lane * piece_bytes_);
  return rest.first(std::min(rest.size(), piece_bytes_));
}

void CopyingChannel::start() {
  for (std::size_t lane = 0; lane < lanes_; ++lane) {
    const std::span<std::byte> out = sends_ ? piece(lane) : std::span<std::byte>();
    std::ranges::copy(out, edge_->buffer(lane));
    edge_->send(lane, out.size());
  }
  present_ = 0;
}

bool CopyingChannel::done() {
  if (!take_back() || !sends_) return sends_ || present_ == lanes_;
  // The receiver has just read these cache lines. Prefetching them for writing speeds up the next transfer.
  for (std::size_t at = 0; at < std::min(buffer_.size(), claimed_bytes); at += detail::cache_line) {
    detail::prefetch_to_write(edge_->buffer(0) + at);
  }
  return true;
}

bool CopyingChannel::take_back() {
  for (; present_ < lanes_; ++present_) {
    if (!edge_->arrived(present_)) return false;
    std::ranges::copy(edge_->take(present_), piece(present_).begin());
  }
  return true;
}

}  // namespace haloport::transport
