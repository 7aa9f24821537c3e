#include "transport/mpi/mailbox.hpp"

#include "transport/mpi/calls.hpp"

namespace haloport::transport {

void Mailbox::post(int peer, const ControlMessage& message) {
  Outgoing& entry = outgoing_.emplace_back(Outgoing{.message = message});
  check(
      MPI_Isend(&entry.message, sizeof(ControlMessage), MPI_BYTE, peer, control_tag, comm_, &entry.request));
}

void Mailbox::collect() {
  while (!outgoing_.empty() && test_all({&outgoing_.front().request, 1})) outgoing_.pop_front();
  for (;;) {
    int found = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, control_tag, comm_, &found, &status));
    if (found == 0) return;
    ControlMessage message;
    check(MPI_Recv(&message, sizeof(ControlMessage), MPI_BYTE, status.MPI_SOURCE, control_tag, comm_,
                   MPI_STATUS_IGNORE));
    incoming_.emplace(std::pair(status.MPI_SOURCE, message.subject), message);
  }
}

std::optional<ControlMessage> Mailbox::take(int peer, const Subject& subject) {
  const auto [oldest, end] = incoming_.equal_range({peer, subject});
  if (oldest == end) return std::nullopt;
  return incoming_.extract(oldest).mapped();
}

std::optional<ControlMessage> Mailbox::take_any(int peer, Subject::Kind kind) {
  const auto first = incoming_.lower_bound({peer, {.kind = kind}});
  if (first == incoming_.end() || first->first.first != peer || first->first.second.kind != kind)
    return std::nullopt;
  return incoming_.extract(first).mapped();
}

}  // namespace haloport::transport
