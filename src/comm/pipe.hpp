// Messages of any length over one edge, in pieces.
#pragma once

#include "comm/signature.hpp"
#include "transport/edge.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

namespace haloport::detail {

/// Pieces alternate between two lanes, so that one is copied while the other travels. The size of a piece is
/// a multiple of every element's size.
inline constexpr std::size_t pipe_piece = std::size_t{32} << 10;

/// Each piece starts with the sender's signature.
inline transport::Lanes pipe_lanes() {
  return {.capacities = std::vector(2, sizeof(Signature) + pipe_piece), .alignment = 16};
}

/// Both ends send one message, which may be empty. A short piece marks its end, so neither end needs to know
/// the other's length, and a wrong length does not disturb later messages.
///
/// `sink(offset, piece)` receives the data, always after the same part of `out` has been read. It is not
/// called if the two signatures differ.
template <class Sink>
class Pipe {
 public:
  Pipe(transport::Edge& edge, const Signature& signature, std::span<const std::byte> out, Sink sink)
      : edge_(&edge), signature_(signature), out_(out), sink_(sink) {}

  /// Makes progress without waiting. Returns whether both messages are complete.
  bool advance() {
    for (;; ++taken_) {
      // Keep sending pieces, empty ones if need be, until both messages have ended.
      for (; sent_ < taken_ + 2 && (sent_ <= out_.size() / pipe_piece || sent_ <= received_ / pipe_piece);
           ++sent_) {
        const std::size_t offset = std::min(sent_ * pipe_piece, out_.size());
        const std::size_t bytes = std::min(pipe_piece, out_.size() - offset);
        std::byte* const buffer = edge_->buffer(sent_ % 2);
        if (bytes > 0) std::memcpy(buffer + sizeof(Signature), out_.data() + offset, bytes);
        std::memcpy(buffer, &signature_, sizeof(Signature));
        edge_->send(sent_ % 2, sizeof(Signature) + bytes);
      }
      if (taken_ == sent_) return true;
      if (!edge_->arrived(taken_ % 2)) return false;
      const std::span<const std::byte> message = edge_->take(taken_ % 2);
      std::memcpy(&theirs_, message.data(), sizeof(Signature));
      const std::span<const std::byte> piece = message.subspan(sizeof(Signature));
      if (!piece.empty() && theirs_ == signature_) sink_(received_, piece);
      received_ += piece.size();
    }
  }

  [[nodiscard]] std::size_t received() const noexcept { return received_; }
  /// The other end's signature, valid once `advance` has returned true.
  [[nodiscard]] const Signature& theirs() const noexcept { return theirs_; }

 private:
  transport::Edge* edge_;
  Signature signature_;
  Signature theirs_;
  std::span<const std::byte> out_;
  Sink sink_;
  std::size_t sent_ = 0;   // pieces
  std::size_t taken_ = 0;  // pieces
  std::size_t received_ = 0;
};

/// A sink that copies into `in`. It ignores pieces that cannot be part of a message of that size.
struct CopyInto {
  std::span<std::byte> in;

  void operator()(std::size_t offset, std::span<const std::byte> piece) const {
    if (offset <= in.size() && piece.size() == std::min(pipe_piece, in.size() - offset))
      std::memcpy(in.data() + offset, piece.data(), piece.size());
  }
};

}  // namespace haloport::detail
