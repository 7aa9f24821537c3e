// Messages of any length over one edge, in pieces.
#pragma once

#include "transport/edge.hpp"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

namespace haloport::detail {

/// Pieces alternate over two lanes, so that one is copied while the other travels. Every element's size
/// divides a piece.
inline constexpr std::size_t pipe_piece = std::size_t{32} << 10;

inline transport::Lanes pipe_lanes() { return {.capacities = {pipe_piece, pipe_piece}, .alignment = 16}; }

/// Both ends send one message, which may be empty. Each ends with a short piece, so neither end needs to know
/// the other's length, and a mistake in it leaves the edge in step.
///
/// `sink(offset, piece)` gets what arrives, always after the same part of `out` has been read.
template <class Sink>
class Swap {
 public:
  Swap(transport::Edge& edge, std::span<const std::byte> out, Sink sink)
      : edge_(&edge), out_(out), sink_(sink) {}

  /// Does what it can without waiting, and tells whether both messages are through.
  bool advance() {
    for (;; ++taken_) {
      // Rounds go on while either message does.
      for (; sent_ < taken_ + 2 && (sent_ <= out_.size() / pipe_piece || sent_ <= received_ / pipe_piece);
           ++sent_) {
        const std::size_t offset = std::min(sent_ * pipe_piece, out_.size());
        const std::size_t bytes = std::min(pipe_piece, out_.size() - offset);
        if (bytes > 0) std::memcpy(edge_->buffer(sent_ % 2), out_.data() + offset, bytes);
        edge_->send(sent_ % 2, bytes);
      }
      if (taken_ == sent_) return true;
      if (!edge_->arrived(taken_ % 2)) return false;
      const std::span<const std::byte> piece = edge_->take(taken_ % 2);
      if (!piece.empty()) sink_(received_, piece);
      received_ += piece.size();
    }
  }

  [[nodiscard]] std::size_t received() const noexcept { return received_; }

 private:
  transport::Edge* edge_;
  std::span<const std::byte> out_;
  Sink sink_;
  std::size_t sent_ = 0;   // pieces
  std::size_t taken_ = 0;  // pieces
  std::size_t received_ = 0;
};

/// Whether a piece belongs to a message of `total` bytes.
inline bool piece_fits(std::size_t offset, std::size_t piece, std::size_t total) {
  return offset <= total && piece == std::min(pipe_piece, total - offset);
}

/// A sink that fills `in`, with pieces that fit.
struct CopyInto {
  std::span<std::byte> in;

  void operator()(std::size_t offset, std::span<const std::byte> piece) const {
    if (piece_fits(offset, piece.size(), in.size()))
      std::memcpy(in.data() + offset, piece.data(), piece.size());
  }
};

}  // namespace haloport::detail
