// A transfer or a shift through MPI, with its sender's signature. Small data shares one message with the
// signature. Larger data follows in a second, without a copy.
#pragma once

#include "comm/signature.hpp"
#include "transport/group.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <span>

namespace haloport::detail {

/// The first message.
struct MessageHead {
  Signature signature;
  std::size_t bytes = 0;
  std::array<std::byte, 1024> data;  ///< sent only as far as it is used
};

class SignedSend {
 public:
  SignedSend(transport::Group& group, int peer, transport::MessageKind kind, const Signature& signature,
             std::span<const std::byte> data);

  [[nodiscard]] bool done() { return first_->done() && (!second_ || second_->done()); }

 private:
  MessageHead head_;
  std::unique_ptr<transport::Request> first_;
  std::unique_ptr<transport::Request> second_;
};

/// Leaves `data` alone if the signature or the length differs.
class SignedReceive {
 public:
  SignedReceive(transport::Group& group, int peer, transport::MessageKind kind, const Signature& signature,
                std::span<std::byte> data);

  [[nodiscard]] bool done();
  /// The sender's signature and length, valid once `done` has returned true.
  [[nodiscard]] const MessageHead& head() const noexcept { return head_; }

 private:
  transport::Group* group_;
  int peer_;
  transport::MessageKind kind_;
  Signature signature_;
  std::span<std::byte> data_;
  MessageHead head_;
  std::unique_ptr<transport::Request> first_;  // null once the head has come
  std::unique_ptr<transport::Request> second_;
};

}  // namespace haloport::detail
