#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "core/memory.hpp"
#include "grid/grid_state.hpp"
#include "transport/memory_edge.hpp"

#include <haloport/channel.hpp>

#include <algorithm>

namespace haloport {

using namespace detail;

namespace {

// A channel from this rank to itself. The end that is made first opens the edge, and the other finds it.
std::unique_ptr<transport::ChannelEnd> open_own_channel(ChannelPairing& pairing,
                                                        const transport::ChannelRequest& request) {
  const std::size_t bytes = request.buffer.size();
  const std::pair key(request.direction, request.number);
  const auto other = pairing.unpaired.find(key);
  if (other == pairing.unpaired.end()) {
    auto [mine, theirs] = transport::edge_to_self(transport::CopyingChannel::lanes_for(bytes));
    pairing.unpaired[key] = {std::move(theirs), bytes};
    return std::make_unique<transport::CopyingChannel>(std::move(mine), request);
  }
  if (const std::size_t theirs = other->second.bytes; theirs != bytes)
    transport::refuse_channel_sizes(request.peer, request.sends ? bytes : theirs,
                                    request.sends ? theirs : bytes);
  return std::make_unique<transport::CopyingChannel>(std::move(pairing.unpaired.extract(other).mapped().edge),
                                                     request);
}

}  // namespace

class detail::ChannelState {
 public:
  ChannelState(const ProcessGrid& processes, const ChannelSpec& spec)
      : comm_(processes.comm()), axis_(spec.axis), side_(spec.side) {
    const char* const maker = spec.sends ? "send_channel" : "receive_channel";
    check_axis(spec.axis, processes.axes(), maker);
    if (spec.count < 0 ||
        static_cast<std::size_t>(spec.count) > static_cast<std::size_t>(most_cells) / spec.element.size) {
      fail(maker, ": the count is ", spec.count, "; give a number of elements that memory can hold");
    }
    const std::size_t bytes = static_cast<std::size_t>(spec.count) * spec.element.size;
    const bool upward = (spec.side == Side::high) == spec.sends;
    const ProcessGridState& grid = Access::state(processes);
    request_ = {.peer = processes.neighbour(spec.axis, spec.side == Side::high ? 1 : -1),
                .sends = spec.sends,
                .direction = 2 * spec.axis + (upward ? 1 : 0)};
    if (spec.own_buffer) request_.owner = allocate_bytes(bytes, spec.element.alignment, "a Channel");
    // The const_cast is safe, because a sender only reads the buffer.
    request_.buffer = {
        spec.own_buffer ? request_.owner.get() : static_cast<std::byte*>(const_cast<void*>(spec.buffer)),
        bytes};

    std::uint32_t& made = grid.channels.made[{request_.direction, spec.sends}];
    request_.number = std::uint64_t{grid.serial} << 32 | made;
    if (request_.peer == comm_.rank()) {
      end_ = open_own_channel(grid.channels, request_);
    } else if (request_.peer != no_rank) {
      end_ = group_of(comm_).open_channel(request_);
    }
    ++made;
  }

  [[nodiscard]] const transport::ChannelRequest& request() const noexcept { return request_; }
  [[nodiscard]] Route route() const noexcept { return end_ ? end_->route() : Route::self; }

  void check_idle() const {
    if (in_flight_) fail("Channel::start: ", name(), " is still in flight; call finish first");
  }

  void start() {
    check_idle();
    if (end_) {
      if (!end_->can_start())
        await([this] { return end_->can_start(); }, "Channel::start", "start its receive channel");
      end_->start();
    }
    in_flight_ = true;
    ++started_;
  }

  bool done() {
    if (in_flight_) in_flight_ = end_ && !end_->done();
    return !in_flight_;
  }

  void missed() {
    poll_.missed(started_, [this] { return waiting("Channel::test"); });
  }

  void finish() {
    if (!done()) await([this] { return done(); }, "Channel::finish", "start its send channel");
  }

 private:
  [[nodiscard]] std::string name() const {
    return concat(request_.sends ? "send" : "receive", " channel ", request_.number & 0xffffffff,
                  request_.sends ? " to" : " from", " the ", side_ == Side::low ? "low" : "high",
                  " side of axis ", axis_);
  }

  template <class Ready>
  void await(const Ready& ready, const char* where, const char* remedy) {
    if (route() == Route::self)
      fail(where, ": ", name(), " would wait for ever, since its peer is this rank; ", remedy, " first");
    transport::wait_until(ready, [&] { return waiting(where); });
  }

  [[nodiscard]] transport::Wait waiting(const char* where) const {
    const std::string rounds = request_.sends
                                   ? concat(route(), "; this end has begun ", counted(started_, "transfer"))
                                   : transport::rounds_text(route(), started_, started_ - 1, "transfer");
    return transport::Wait{where, &group_of(comm_), request_.peer, concat(name(), ", ", rounds)};
  }

  Comm comm_;
  int axis_;
  Side side_;
  transport::ChannelRequest request_;
  std::unique_ptr<transport::ChannelEnd> end_;  // null beyond a wall
  std::int64_t started_ = 0;
  bool in_flight_ = false;
  transport::Poll poll_;
};

ChannelBase::ChannelBase(const ProcessGrid& processes, const ChannelSpec& spec) {
  if (spec.buffer != nullptr) check_on_host(spec.buffer, spec.sends ? "send_channel" : "receive_channel");
  state_ = std::make_shared<ChannelState>(processes, spec);
}

void ChannelBase::start() { Access::state(*this).start(); }

bool ChannelBase::test() {
  if (Access::state(*this).done()) return true;
  state_->missed();
  return false;
}

void ChannelBase::finish() { Access::state(*this).finish(); }

int ChannelBase::peer() const { return Access::state(*this).request().peer; }

Route ChannelBase::route() const { return Access::state(*this).route(); }

std::span<std::byte> ChannelBase::bytes() const { return Access::state(*this).request().buffer; }

void ChannelSet::add(const ChannelBase& channel) {
  const bool sends = Access::state(channel).request().sends;
  if (std::ranges::count(channels_, Access::pointer(channel)) > 0)
    fail("ChannelSet::add: the channel is in the set already; add each once");
  channels_.insert(sends ? channels_.end() : channels_.begin(), Access::pointer(channel));
}

void ChannelSet::start() {
  for (const auto& channel : channels_) channel->check_idle();
  for (const auto& channel : channels_) channel->start();
}

bool ChannelSet::test() {
  ChannelState* late = nullptr;
  for (const auto& channel : channels_) {
    if (!channel->done() && late == nullptr) late = channel.get();
  }
  if (late != nullptr) late->missed();
  return late == nullptr;
}

void ChannelSet::finish() {
  for (const auto& channel : channels_) channel->finish();
}

}  // namespace haloport
