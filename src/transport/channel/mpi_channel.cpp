#include "transport/channel/mpi_channel.hpp"

#include "core/memory.hpp"
#include "core/text.hpp"
#include "transport/fallback.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace haloport::transport {

namespace {

// Above this, MPI's single copy is as fast as our two, and needs no buffers.
constexpr std::size_t largest_copied_channel = std::size_t{128} << 10;

// Keeps the numbers of channels apart from those of calls to `connect`.
constexpr std::uint64_t channel_mark = std::uint64_t{1} << 63;

}  // namespace

MpiChannel::MpiChannel(const Group& group, std::shared_ptr<ConnectionManager> manager,
                       const ChannelRequest& request, bool on_node)
    : group_(&group),
      manager_(std::move(manager)),
      request_(request),
      subject_{.id = request.direction, .call = channel_mark | request.number},
      edge_request_{.peer = request.peer,
                    .id = subject_.id,
                    .shared = CopyingChannel::lanes_for(request.buffer.size()),
                    .mpi = {}} {
  if (on_node && request.buffer.size() <= largest_copied_channel) {
    handshake_.emplace(*manager_, edge_request_, subject_.call,
                       request.sends ? Handshake::Role::owner : Handshake::Role::peer,
                       Handshake::Otherwise::nothing);
  }
  manager_->channels().add(*this);
}

MpiChannel::~MpiChannel() {
  try {
    if (!closed_ && !request_.owner && request_.sends) finish_sending();
    const auto lock = control_lock();
    if (!closed_) close();
  } catch (const std::exception& error) {
    detail::say(detail::concat("while closing a channel: ", error.what()));
  }
}

// Waits for the send, since the user may free the buffer next and a send cannot be cancelled. During an
// exception the wait is limited, because the peer may never receive.
void MpiChannel::finish_sending() {
  const auto start = std::chrono::steady_clock::now();
  const auto over = [&] {
    return test_all({&transfer_, 1}) ||
           (std::uncaught_exceptions() > 0 && std::chrono::steady_clock::now() - start > grace_period);
  };
  wait_until(over, [this] { return last_wait(); });
  if (transfer_ != MPI_REQUEST_NULL)
    abort_at_next_wait(
        "an exception destroyed a Channel that was still sending from the caller's buffer, so the job ends");
}

Wait MpiChannel::last_wait() const {
  return {"the destructor of a Channel", group_, request_.peer,
          "MPI; a transfer is in flight on the caller's buffer"};
}

void MpiChannel::close() {
  closed_ = true;
  manager_->channels().remove(*this);
  handshake_.reset();
  if (request_.sends) {
    manager_->mailbox().post(request_.peer, {.subject = subject_.as(Subject::Kind::last_round),
                                             .tag = tag_,
                                             .count = messages_,
                                             .bytes = request_.buffer.size()});
    if (transfer_ != MPI_REQUEST_NULL)
      manager_->keep(std::make_shared<InFlight>(InFlight{{transfer_}, request_.owner}));
    return;
  }
  if (transfer_ != MPI_REQUEST_NULL) check(MPI_Cancel(&transfer_));
  ChannelRegistry::RetiredReceiver retired{.peer = request_.peer,
                                           .subject = subject_,
                                           .posted = messages_,
                                           .request = transfer_,
                                           .buffer = request_.owner};
  if (!request_.owner) {
    wait_until([&] { return retired.receive_done(); }, [this] { return last_wait(); });
  }
  manager_->channels().retire_receiver(std::move(retired));
}

void MpiChannel::check_open() const {
  if (closed_) refuse_after_finalize();
}

// Two copies may be unread, since a receiver learns the tag only when it waits for the first.
bool MpiChannel::can_start() {
  if (copying_) return copying_->can_start();
  if (copies_.size() < 2) return true;
  const auto lock = control_lock();
  check_open();
  if (!test_all(copies_.front()->requests)) return false;
  copies_.pop_front();
  return true;
}

void MpiChannel::start() {
  if (copying_) return copying_->start();
  check_open();
  if (!request_.sends) {
    if (tag_ != 0) post_receive();
  } else if (opening_) {
    send_opening_round();
  } else {
    const ByteCount size(request_.buffer.size());
    check(MPI_Isend(request_.buffer.data(), size.count(), size.type(), request_.peer, tag_, manager_->own(),
                    &transfer_));
    ++messages_;
  }
}

bool MpiChannel::done() {
  if (copying_) return copying_->done();
  check_open();
  const bool receiver_opening = opening_ && !request_.sends;
  if (receiver_opening && !next_ && !read_round_message()) return false;
  if (transfer_ != MPI_REQUEST_NULL && !test_all({&transfer_, 1})) return false;
  if (receiver_opening && std::exchange(next_, std::nullopt) == Next::settled) settle();
  return true;
}

void MpiChannel::post_receive() {
  const ByteCount size(request_.buffer.size());
  check(MPI_Irecv(request_.buffer.data(), size.count(), size.type(), request_.peer, tag_, manager_->own(),
                  &transfer_));
  ++messages_;
}

void MpiChannel::send_opening_round() {
  const auto lock = control_lock();
  if (tag_ == 0) tag_ = manager_->channels().tags(request_.peer).take();
  if (tag_ == 0) {
    detail::fail("Channel::start: more than ", last_tag - first_channel_tag + 1, " channels lead to rank ",
                 request_.peer, "; destroy those that are no longer needed, on both ranks");
  }
  const std::size_t bytes = request_.buffer.size();
  const auto copy = std::make_shared<InFlight>(
      InFlight{{MPI_REQUEST_NULL}, detail::allocate_bytes(bytes, 1, "a channel's first transfers")});
  std::ranges::copy(request_.buffer, copy->memory.get());

  manager_->mailbox().collect();
  const Next next = advance_handshake() ? Next::settled : Next::opening_round;
  manager_->mailbox().post(request_.peer, {.subject = subject_.as(Subject::Kind::round),
                                           .tag = tag_,
                                           .count = static_cast<std::int64_t>(next),
                                           .bytes = bytes});
  const ByteCount size(bytes);
  check(MPI_Issend(copy->memory.get(), size.count(), size.type(), request_.peer, tag_, manager_->own(),
                   copy->requests.data()));
  ++messages_;
  manager_->keep(copy);
  copies_.push_back(copy);
  if (next == Next::settled) settle();
}

bool MpiChannel::read_round_message() {
  const auto lock = control_lock();
  manager_->mailbox().collect();
  const std::optional<ControlMessage> message =
      manager_->mailbox().take(request_.peer, subject_.as(Subject::Kind::round));
  if (!message) return false;
  if (message->bytes != request_.buffer.size())
    refuse_channel_sizes(request_.peer, message->bytes, request_.buffer.size());
  next_ = static_cast<Next>(message->count);
  // Control messages arrive in order, so if the sender's handshake is complete, this call completes ours.
  advance_handshake();
  if (std::exchange(tag_, message->tag) == 0) post_receive();
  return true;
}

bool MpiChannel::advance_handshake() {
  return !handshake_ || handshake_->advance(Segment::on_offer() < most_segments_on_offer);
}

void MpiChannel::settle() {
  opening_ = false;
  copies_.clear();
  if (!handshake_) return;
  if (std::unique_ptr<Edge> edge = handshake_->edge()) {
    copying_.emplace(std::move(edge), request_);
  } else {
    report_fallback(request_.sends, detail::concat("Channel: rank ", rank_in(manager_->own())),
                    handshake_->fallback());
  }
  handshake_.reset();
}

}  // namespace haloport::transport
