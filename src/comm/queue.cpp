#include "comm/queue.hpp"

#include <algorithm>

namespace haloport::detail {

void Queue::write(std::span<const std::byte> message, transport::Describe what) {
  const std::size_t lane = messages_ % lanes;
  if (messages_++ >= lanes) {
    transport::wait_until([&] { return edge_->arrived(lane); }, what);
    edge_->take(lane);
  }
  std::ranges::copy(message, edge_->buffer(lane));
  edge_->send(lane, message.size());
  // MPI may progress a send only during the sender's calls. The reader has already answered.
  if (edge_->route() == Route::mpi) transport::wait_until([&] { return edge_->arrived(lane); }, what);
}

void Queue::read(std::span<std::byte> message, transport::Describe what) {
  const std::size_t lane = messages_++ % lanes;
  transport::wait_until([&] { return edge_->arrived(lane); }, what);
  std::copy_n(edge_->take(lane).begin(), message.size(), message.begin());
  edge_->send(lane, 0);
}

}  // namespace haloport::detail
