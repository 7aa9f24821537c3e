#include "transport/mpi/peer_texts.hpp"

#include "transport/mpi/mpi_group.hpp"

namespace haloport::transport {

namespace {

Mailbox& mailbox_of(Group& group) { return static_cast<MpiGroup&>(group).manager().mailbox(); }

// Topics use negative ids, because `open_subgroup` uses those from 0 up.
Subject subject_of(Topic topic) {
  return {.kind = Subject::Kind::arrived, .id = -1 - topic.number, .call = topic.subgroup};
}

}  // namespace

void post_text(Group& group, int peer, Topic topic, std::string_view text) {
  ControlMessage message{.subject = subject_of(topic)};
  text.copy(message.reason.data(), message.reason.size() - 1);
  const auto lock = control_lock();
  mailbox_of(group).post(peer, message);
}

std::optional<std::string> take_text(Group& group, int peer, Topic topic) {
  const auto lock = control_lock();
  mailbox_of(group).collect();
  const std::optional<ControlMessage> message = mailbox_of(group).take(peer, subject_of(topic));
  if (!message) return std::nullopt;
  return message->reason.data();
}

}  // namespace haloport::transport
