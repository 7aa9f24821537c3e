#pragma once

#include "transport/edge.hpp"
#include "transport/wait.hpp"

#include <haloport/comm.hpp>
#include <haloport/ports.hpp>

#include <cstdint>
#include <memory>

namespace haloport::detail {

struct PortState {
  Comm comm;
  std::unique_ptr<transport::Edge> edge;  ///< null beyond a wall
  std::shared_ptr<std::byte> sink;        ///< the buffer of a port without an edge
  int number = 0;
  Wire peer;
  std::int64_t capacity = 0;
  std::size_t element_size = 1;
  std::int64_t sent = 0;
  std::int64_t received = 0;
  transport::Poll poll{};

  [[nodiscard]] bool present() const noexcept { return sent == received; }
};

}  // namespace haloport::detail
