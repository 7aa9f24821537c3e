// A one-way queue of short messages over one edge.
#pragma once

#include "transport/edge.hpp"
#include "transport/wait.hpp"

#include <cstddef>
#include <memory>
#include <span>

namespace haloport::detail {

/// The reader returns each buffer as an empty message, so the writer can be `2 * lanes` messages ahead.
class Queue {
 public:
  static constexpr std::size_t capacity = std::size_t{8} << 10;
  static constexpr std::size_t lanes = 8;
  static transport::Lanes shape() { return {.capacities = std::vector(lanes, capacity), .alignment = 16}; }

  enum class End { writer, reader };

  Queue(std::unique_ptr<transport::Edge> edge, End end) : edge_(std::move(edge)) {
    for (std::size_t lane = 0; lane < lanes && end == End::reader; ++lane) edge_->send(lane, 0);
  }

  void write(std::span<const std::byte> message, transport::Describe what);
  /// `message` must have the size that was written.
  void read(std::span<std::byte> message, transport::Describe what);

 private:
  std::unique_ptr<transport::Edge> edge_;
  std::size_t messages_ = 0;
};

}  // namespace haloport::detail
