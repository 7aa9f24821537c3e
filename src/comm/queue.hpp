// A one-way queue of short messages over one edge.
#pragma once

#include "transport/edge.hpp"
#include "transport/wait.hpp"

#include <cstddef>
#include <memory>
#include <span>

namespace haloport::detail {

/// The reader sends each buffer back empty, so the writer can be two laps of the lanes ahead.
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
  /// The next message has the size of `message`.
  void read(std::span<std::byte> message, transport::Describe what);

 private:
  std::unique_ptr<transport::Edge> edge_;
  std::size_t messages_ = 0;
};

}  // namespace haloport::detail
