#include "transport/mpi/connection_manager.hpp"

#include "core/text.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <exception>

namespace haloport::transport {

namespace {
bool has_completed(const std::shared_ptr<InFlight>& work) { return test_all(work->requests); }
}  // namespace

class ConnectionManager::MpiEdgeHandle final : public Edge {
 public:
  MpiEdgeHandle(std::shared_ptr<ConnectionManager> manager, MpiEdges::iterator entry)
      : manager_(std::move(manager)), entry_(entry), edge_(*entry) {}
  MpiEdgeHandle(const MpiEdgeHandle&) = delete;
  MpiEdgeHandle& operator=(const MpiEdgeHandle&) = delete;

  ~MpiEdgeHandle() override {
    const auto lock = control_lock();
    if (mpi_has_ended()) return;
    try {
      manager_->close(entry_);
      edge_->release_buffers();
    } catch (const std::exception& error) {
      detail::say(detail::concat("while closing a port: ", error.what()));
    }
  }

  [[nodiscard]] Route route() const noexcept override { return Route::mpi; }
  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept override { return edge_->buffer(lane); }
  void expect(std::size_t lanes) override { edge_->expect(lanes); }
  void send(std::size_t lane, std::size_t bytes) override { edge_->send(lane, {edge_->buffer(lane), bytes}); }
  void send_in_place(std::size_t lane, std::span<const std::byte> out, std::span<std::byte> in) override {
    edge_->send(lane, out, in);
  }
  [[nodiscard]] bool arrived(std::size_t lane) override { return edge_->arrived(lane); }
  std::span<std::byte> take(std::size_t lane) noexcept override { return edge_->take(lane); }

 private:
  std::shared_ptr<ConnectionManager> manager_;
  MpiEdges::iterator entry_;
  std::shared_ptr<MpiEdge> edge_;
};

std::unique_ptr<Edge> ConnectionManager::open_mpi_edge(int peer, int send_tag, int receive_tag,
                                                       const Lanes& lanes) {
  const auto entry = open_.insert(open_.end(), std::make_shared<MpiEdge>(own(), peer, send_tag, receive_tag));
  // The edge comes first: if the allocation fails, its destructor tells the peer.
  auto edge = std::make_unique<MpiEdgeHandle>(shared_from_this(), entry);
  (*entry)->allocate(lanes);
  return edge;
}

void ConnectionManager::close(MpiEdges::iterator edge) {
  closing_.splice(closing_.end(), open_, edge);
  (*edge)->close(mailbox_);
}

void ConnectionManager::close_all() {
  while (!open_.empty()) close(open_.begin());
  channels_.close_all();
}

void ConnectionManager::keep(std::shared_ptr<InFlight> work) {
  kept_.remove_if(has_completed);
  kept_.push_back(std::move(work));
}

bool ConnectionManager::reap() {
  mailbox_.collect();
  closing_.remove_if([this](const std::shared_ptr<MpiEdge>& edge) {
    if (!edge->drained(mailbox_)) return false;
    edge_tags(edge->peer()).give_back(edge->receive_tag());
    return true;
  });
  const bool channels_done = channels_.reap();
  kept_.remove_if(has_completed);
  return channels_done && closing_.empty() && kept_.empty() && mailbox_.all_sent();
}

}  // namespace haloport::transport
