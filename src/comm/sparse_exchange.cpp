#include "comm/sparse_exchange.hpp"

#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "diagnosis/profile.hpp"

#include <haloport/memory.hpp>

#include <algorithm>
#include <cstring>
#include <deque>

namespace haloport {

namespace detail {

namespace {

// The sends or the receives of one rank, a few at a time, which keeps MPI's queues short. Both ends of a
// message order theirs by the distance from sender to receiver, so the nearest unfinished one is always under
// way.
class MessageWindow {
 public:
  MessageWindow(transport::Group& group, std::span<const SparseMessage> messages, bool sending)
      : group_(&group), sending_(sending) {
    for (const SparseMessage& message : messages) {
      if (message.rank != group.rank() && message.bytes > 0) waiting_.push_back(message);
    }
    std::ranges::sort(waiting_, {}, [&](const SparseMessage& message) {
      return wrapped(sending ? message.rank - group.rank() : group.rank() - message.rank, group.size());
    });
  }

  bool done() {
    constexpr std::size_t window = 32;
    std::erase_if(open_, [](const auto& entry) { return entry.second->done(); });
    for (; open_.size() < window && !waiting_.empty(); waiting_.pop_front()) {
      const auto [rank, count, data] = waiting_.front();
      const std::span bytes(static_cast<std::byte*>(data), count);
      constexpr auto kind = transport::MessageKind::collective;
      open_.emplace_back(
          rank, sending_ ? group_->start_send(rank, kind, bytes) : group_->start_receive(rank, kind, bytes));
    }
    return open_.empty();
  }

  [[nodiscard]] int late_rank() const { return open_.empty() ? no_rank : open_.front().first; }

 private:
  transport::Group* group_;
  bool sending_;
  std::deque<SparseMessage> waiting_;
  std::vector<std::pair<int, std::unique_ptr<transport::Request>>> open_;
};

}  // namespace

void sparse_exchange(Agreement& agreement, std::span<SparseMessage> sent, const MakeRoom& make_room) {
  transport::Group& group = agreement.group();
  diagnosis::ProfileCounters* const counters = diagnosis::ProfileCounters::of(agreement.call());
  const diagnosis::Timed timed(counters);
  if (counters != nullptr) counters->add_call();
  if (agreement.has_failed()) sent = {};
  std::vector<transport::Announcement> lengths;
  std::vector<SparseMessage> coming;
  const SparseMessage* own = nullptr;
  for (const SparseMessage& message : sent) {
    if (counters != nullptr)
      counters->add_bytes(message.rank == group.rank() ? Route::self : Route::mpi, message.bytes);
    if (message.rank == group.rank()) {
      coming.push_back({message.rank, (own = &message)->bytes});
    } else {
      lengths.push_back({message.rank, message.bytes});
    }
  }
  for (const auto& [rank, bytes] :
       group.announce(lengths, transport::waiting_for_all(agreement.call(), group)))
    coming.push_back({rank, bytes});
  std::ranges::sort(coming, {}, &SparseMessage::rank);
  agreement.attempt([&] { make_room(coming); });
  agreement.settle();

  if (own != nullptr && own->bytes > 0)
    std::memcpy(std::ranges::find(coming, own->rank, &SparseMessage::rank)->data, own->data, own->bytes);
  MessageWindow receives(group, coming, false);
  MessageWindow sends(group, sent, true);
  const auto both_done = [&] {
    const bool received = receives.done();
    return sends.done() && received;
  };
  transport::wait_until(both_done, [&] {
    const bool received = receives.late_rank() == no_rank;
    return transport::Wait{agreement.call(), &group, (received ? sends : receives).late_rank(),
                           received ? "MPI; to send to it" : "MPI; to receive from it"};
  });
}

}  // namespace detail

void Comm::sparse_exchange_items(std::span<detail::SparseMessage> sent, const ElementType& element,
                                 const detail::MakeRoom& make_room) const {
  using namespace detail;
  const Signature signature(CommCall::sparse_exchange, {element});
  Agreement agreement(begin_and_compare(*this, signature), signature.name());
  agreement.same("the element is", element, "give every rank the same type");
  agreement.attempt([&] {
    std::ranges::sort(sent, {}, &SparseMessage::rank);
    for (const SparseMessage& message : sent) {
      check_rank(message.rank, size(), signature.name(), "a receiver");
      if (message.bytes > 0) check_on_host(message.data, signature.name());
    }
    if (const auto twice = std::ranges::adjacent_find(sent, {}, &SparseMessage::rank); twice != sent.end())
      fail(signature.name(), ": there are two messages for rank ", twice->rank, "; join them into one");
  });
  detail::sparse_exchange(agreement, sent, make_room);
}

}  // namespace haloport
