#include "transport/mpi/switchboard.hpp"

#include "core/text.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/lifetime.hpp"

#include <exception>

namespace haloport::transport {

namespace {
bool has_completed(const std::shared_ptr<InFlight>& work) { return test_all(work->requests); }
}  // namespace

class Switchboard::LinkEdge final : public Edge {
 public:
  LinkEdge(std::shared_ptr<Switchboard> board, Links::iterator entry)
      : board_(std::move(board)), entry_(entry), link_(*entry) {}
  LinkEdge(const LinkEdge&) = delete;
  LinkEdge& operator=(const LinkEdge&) = delete;

  ~LinkEdge() override {
    const auto lock = control_lock();
    if (mpi_has_ended()) return;
    try {
      board_->close(entry_);
      link_->release_buffers();
    } catch (const std::exception& error) {
      detail::say(detail::concat("while closing a port: ", error.what()));
    }
  }

  [[nodiscard]] Route route() const noexcept override { return Route::mpi; }
  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept override { return link_->buffer(lane); }
  void expect_all() override { link_->expect_all(); }
  void send(std::size_t lane, std::size_t bytes) override { link_->send(lane, bytes); }
  [[nodiscard]] bool arrived(std::size_t lane) override { return link_->arrived(lane); }
  std::span<std::byte> take(std::size_t lane) noexcept override { return link_->take(lane); }

 private:
  std::shared_ptr<Switchboard> board_;
  Links::iterator entry_;
  std::shared_ptr<Link> link_;
};

std::unique_ptr<Edge> Switchboard::open_link(int peer, int send_tag, int receive_tag, const Lanes& lanes) {
  const auto entry = open_.insert(open_.end(), std::make_shared<Link>(own(), peer, send_tag, receive_tag));
  // The edge comes first: if the allocation fails, its destructor tells the peer.
  auto edge = std::make_unique<LinkEdge>(shared_from_this(), entry);
  (*entry)->allocate(lanes);
  return edge;
}

void Switchboard::close(Links::iterator link) {
  closing_.splice(closing_.end(), open_, link);
  (*link)->close(mailbox_);
}

void Switchboard::close_all() {
  while (!open_.empty()) close(open_.begin());
  channels_.close_all();
}

void Switchboard::keep(std::shared_ptr<InFlight> work) {
  kept_.remove_if(has_completed);
  kept_.push_back(std::move(work));
}

bool Switchboard::reap() {
  mailbox_.collect();
  closing_.remove_if([this](const std::shared_ptr<Link>& link) {
    if (!link->drained(mailbox_)) return false;
    link_tags(link->peer()).give_back(link->receive_tag());
    return true;
  });
  const bool channels_done = channels_.reap();
  kept_.remove_if(has_completed);
  return channels_done && closing_.empty() && kept_.empty() && mailbox_.all_sent();
}

}  // namespace haloport::transport
