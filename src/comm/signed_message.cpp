#include "comm/signed_message.hpp"

#include <algorithm>

namespace haloport::detail {

SignedSend::SignedSend(transport::Group& group, int peer, transport::MessageKind kind,
                       const Signature& signature, std::span<const std::byte> data) {
  head_.signature = signature;
  head_.bytes = data.size();
  const std::size_t inside = data.size() <= head_.data.size() ? data.size() : 0;
  std::copy_n(data.begin(), inside, head_.data.begin());
  first_ = group.start_send(peer, kind,
                            std::as_bytes(std::span(&head_, 1)).first(offsetof(MessageHead, data) + inside));
  if (inside < data.size()) second_ = group.start_send(peer, kind, data);
}

SignedReceive::SignedReceive(transport::Group& group, int peer, transport::MessageKind kind,
                             const Signature& signature, std::span<std::byte> data)
    : group_(&group),
      peer_(peer),
      kind_(kind),
      signature_(signature),
      data_(data),
      first_(group.start_receive(peer, kind, std::as_writable_bytes(std::span(&head_, 1)))) {}

bool SignedReceive::done() {
  if (first_) {
    if (!first_->done()) return false;
    first_ = nullptr;
    const std::span target =
        data_.first(head_.signature == signature_ && head_.bytes == data_.size() ? data_.size() : 0);
    if (head_.bytes > head_.data.size()) {
      second_ = group_->start_receive(peer_, kind_, target);
    } else {
      std::copy_n(head_.data.begin(), target.size(), target.begin());
    }
  }
  return !second_ || second_->done();
}

}  // namespace haloport::detail
