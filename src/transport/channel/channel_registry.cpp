#include "transport/channel/channel_registry.hpp"

#include "core/memory.hpp"
#include "transport/channel/mpi_channel.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/connection_manager.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

namespace haloport::transport {

bool ChannelRegistry::RetiredReceiver::receive_done() {
  if (request == MPI_REQUEST_NULL) return true;
  int flag = 0;
  MPI_Status status;
  check(MPI_Test(&request, &flag, &status));
  if (flag == 0) return false;
  check(MPI_Test_cancelled(&status, &flag));
  posted -= flag != 0 ? 1 : 0;
  buffer = nullptr;
  return true;
}

void ChannelRegistry::close_all() {
  if (std::exchange(closed_, true)) return;
  while (!open_.empty()) (*open_.begin())->close();
  for (const auto& entry : peers_)
    manager_->mailbox().post(entry.first, {.subject = {.kind = Subject::Kind::end_of_channels}});
}

bool ChannelRegistry::reap() {
  Mailbox& mailbox = manager_->mailbox();
  for (auto& [rank, peer] : peers_) {
    while (const std::optional<ControlMessage> message = mailbox.take_any(rank, Subject::Kind::released)) {
      if (message->tag != 0) peer.tags.give_back(message->tag);
      mailbox.take(rank, message->subject.as(Subject::Kind::answer));
    }
    peer.gone = peer.gone || mailbox.take_any(rank, Subject::Kind::end_of_channels);
  }
  retired_.remove_if([this](RetiredReceiver& receiver) { return try_release(receiver); });
  if (!closed_ || !retired_.empty()) return false;

  // These senders never had a receiver.
  for (const auto& entry : peers_) {
    while (const std::optional<ControlMessage> message =
               mailbox.take_any(entry.first, Subject::Kind::last_round))
      drain(entry.first, *message, 0);
  }
  return std::ranges::all_of(peers_, [](const auto& entry) { return entry.second.gone; });
}

bool ChannelRegistry::try_release(RetiredReceiver& receiver) {
  if (!receiver.receive_done()) return false;
  const std::optional<ControlMessage> message =
      manager_->mailbox().take(receiver.peer, receiver.subject.as(Subject::Kind::last_round));
  if (message) drain(receiver.peer, *message, receiver.posted);
  return message || peers_.at(receiver.peer).gone;
}

void ChannelRegistry::drain(int peer, const ControlMessage& last_round, std::int64_t received) {
  Mailbox& mailbox = manager_->mailbox();
  // Each receive is posted now, so a later channel on this tag cannot get its message.
  for (const ByteCount size(last_round.bytes); received < last_round.count; ++received) {
    const auto work = std::make_shared<InFlight>(
        InFlight{{MPI_REQUEST_NULL}, detail::allocate_bytes(last_round.bytes, 1, "an unread message")});
    check(MPI_Irecv(work->memory.get(), size.count(), size.type(), peer, last_round.tag, manager_->own(),
                    work->requests.data()));
    manager_->keep(work);
  }
  while (mailbox.take(peer, last_round.subject.as(Subject::Kind::round))) {
  }
  // The owner reuses a pooled block only after both ends have released it, so map it and drop it.
  const std::optional<ControlMessage> offer = mailbox.take(peer, last_round.subject.as(Subject::Kind::offer));
  try {
    if (offer && offer->block.pooled) manager_->pool(peer).accept(offer->block);
  } catch (const std::system_error&) {
    // Then the block stays unused.
  }
  if (!closed_)
    mailbox.post(peer, {.subject = last_round.subject.as(Subject::Kind::released), .tag = last_round.tag});
}

}  // namespace haloport::transport
