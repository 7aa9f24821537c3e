#include "exchange/plan.hpp"

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

void reverse_each(std::vector<Transfer>& transfers) {
  for (Transfer& transfer : transfers) {
    transfer = swapped(std::move(transfer));
    transfer.effect.factor = std::conj(transfer.effect.factor);
    transfer.effect.how = Reduction::sum;
  }
}

}  // namespace

std::size_t ExchangePlan::add_scratch(std::int64_t bytes) {
  scratch.push_back(bytes);
  return arrays + scratch.size() - 1;
}

std::int64_t ExchangePlan::extend_scratch(std::int64_t bytes) {
  return std::exchange(scratch.back(), scratch.back() + bytes);
}

ExchangePlan reversed(ExchangePlan plan) {
  plan.ordering = Ordering::by_peer;
  std::ranges::reverse(plan.stages);
  for (Stage& stage : plan.stages) {
    reverse_each(stage.while_sending);
    for (PeerTransfers& peer : stage.peers) {
      std::swap(peer.sends, peer.receives);
      reverse_each(peer.sends);
      reverse_each(peer.receives);
    }
  }
  return plan;
}

ExchangePlan through_scratch(ExchangePlan plan) {
  const std::size_t scratch = plan.add_scratch();
  Stage first;
  Stage& last = plan.stages.front();
  std::vector<Transfer> arrivals;
  for (PeerTransfers& peer : last.peers) {
    for (Transfer& send : peer.sends)
      send =
          swapped(first.while_sending.emplace_back(packed(send, scratch, plan.extend_scratch(send.bytes()))));
    for (Transfer& receive : peer.receives) {
      const std::int64_t offset = plan.extend_scratch(receive.bytes());
      arrivals.push_back(unpacked(receive, scratch, offset));
      receive = packed(receive, scratch, offset);
    }
  }
  std::ranges::move(std::exchange(last.while_sending, {}), std::back_inserter(first.while_sending));
  last.after_receiving.insert(last.after_receiving.begin(), arrivals.begin(), arrivals.end());
  last.fused.clear();
  plan.stages.insert(plan.stages.begin(), std::move(first));
  plan.ordering = Ordering::by_stage;
  plan.buffered = true;
  return plan;
}

}  // namespace haloport::detail
