#include "channel.h"

#include "layout.h"

#include <utility>

namespace haloport_bridge {

struct End {
  End() = default;
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() { haloport_channel_free(channel); }

  haloport_channel* channel = nullptr;
  bool sends = false;
  std::shared_ptr<void> owner;
};

namespace {

const std::shared_ptr<End>& opened(const char* call, const std::shared_ptr<End>& end) {
  if (!end) fail(call, "the channel has no peer; call its send_init or recv_init first");
  return end;
}

}  // namespace

std::size_t AnyChannel::checked_size(int count) { return bytes_of("Channel", count, 1); }

int AnyChannel::open(bool sends, int count, int idir, int ipm, std::shared_ptr<void> owner) {
  const char* const call = sends ? "Channel::send_init" : "Channel::recv_init";
  const haloport_process_grid* const processes = grid(call);
  const haloport_side side = checked_sign(call, ipm) > 0 ? HALOPORT_HIGH : HALOPORT_LOW;
  m_end = std::make_shared<End>();
  m_end->sends = sends;
  m_end->owner = std::move(owner);
  haloport_channel** const made = &m_end->channel;
  return check(
      call,
      sends ? haloport_channel_create_send(processes, idir, side, HALOPORT_UINT8, count, m_bytes, made)
            : haloport_channel_create_receive(processes, idir, side, HALOPORT_UINT8, count, m_bytes, made));
}

int AnyChannel::start() {
  const char* const call = "Channel::start";
  return check(call, haloport_channel_start(opened(call, m_end)->channel));
}

int AnyChannel::wait() {
  const char* const call = "Channel::wait";
  return check(call, haloport_channel_finish(opened(call, m_end)->channel));
}

// Receivers come first, so that no sender waits for one that is behind it in its peer's set.
int AnyChannelSet::append(const AnyChannel& channel) {
  const std::shared_ptr<End>& end = opened("ChannelSet::append", channel.m_end);
  m_ends.insert(end->sends ? m_ends.end() : m_ends.begin(), end);
  return 0;
}

int AnyChannelSet::append(const AnyChannel* channel) {
  if (channel == nullptr) fail("ChannelSet::append", "the channel is a null pointer");
  return append(*channel);
}

int AnyChannelSet::start() {
  for (const auto& end : m_ends) check("ChannelSet::start", haloport_channel_start(end->channel));
  return 0;
}

int AnyChannelSet::wait() {
  for (const auto& end : m_ends) check("ChannelSet::wait", haloport_channel_finish(end->channel));
  return 0;
}

}  // namespace haloport_bridge

Channel* Communicator::send_init(int count, int idir, int ipm, void* buf) {
  auto* const channel = new Channel;
  channel->send_init(count, idir, ipm, buf);
  return channel;
}

Channel* Communicator::recv_init(int count, int idir, int ipm, void* buf) {
  auto* const channel = new Channel;
  channel->recv_init(count, idir, ipm, buf);
  return channel;
}

Channel* Communicator::send_init(int count, int idir, int ipm) {
  return send_init(count, idir, ipm, nullptr);
}

Channel* Communicator::recv_init(int count, int idir, int ipm) {
  return recv_init(count, idir, ipm, nullptr);
}
