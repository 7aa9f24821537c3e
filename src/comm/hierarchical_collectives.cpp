#include "comm/hierarchical_collectives.hpp"

#include "comm/check_numbers.hpp"
#include "comm/edges.hpp"
#include "comm/pipe.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <array>
#include <cstring>

namespace haloport::detail {

namespace {

// From here on, MPI's single copy of data that has not changed beats our two.
constexpr std::size_t least_bytes_for_mpi_broadcast = std::size_t{256} << 10;

// Up to here, a broadcast rides on the messages that compare the signatures.
constexpr std::size_t most_bytes_for_short_broadcast = 1024;

int index_in(std::span<const int> sorted, int value) {
  return static_cast<int>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

NodeCollectives open_node_collectives(transport::Group& group, std::string_view call) {
  // The ranks meet first, asleep, since this call may be a sleeping barrier.
  group.barrier(transport::Patience::sleepy, waiting_for_all(call, group));
  const std::span<const int> members = group.node_ranks();
  const int member = index_in(members, group.rank());
  std::vector<transport::EdgeRequest> requests;
  for (const int partner : NodeCollectives::partners_of(member, static_cast<int>(members.size()))) {
    const int peer = members[static_cast<std::size_t>(partner)];
    const int out = member < partner ? 1 : 2;
    requests.push_back({peer, 0, pipe_lanes(), pipe_lanes()});
    for (const int id : {out, 3 - out}) requests.push_back({peer, id, Queue::shape(), Queue::shape()});
  }
  auto edges = open_edges(group, requests, std::string(call));
  std::vector<NodeCollectives::Partner> partners;
  for (std::size_t i = 0; i < edges.size(); i += 3) {
    partners.push_back({requests[i].peer, std::move(edges[i]),
                        Queue(std::move(edges[i + 1]), Queue::End::writer),
                        Queue(std::move(edges[i + 2]), Queue::End::reader)});
  }
  return {member, static_cast<int>(members.size()), std::move(partners)};
}

}  // namespace

HierarchicalCollectives::HierarchicalCollectives(transport::Group& group, std::string_view call)
    : group_(&group), members_(group.node_ranks()), node_(open_node_collectives(group, call)) {
  if (std::ssize(members_) == group.size()) return;
  node_of_rank_.resize(static_cast<std::size_t>(group.size()));
  node_of_rank_[static_cast<std::size_t>(group.rank())] = members_.front();
  group.all_gather(std::as_writable_bytes(std::span(node_of_rank_)), waiting_for_all(call, group));
  // From each rank's leader to the number of its node. A leader comes before its ranks.
  int nodes = 0;
  for (std::size_t rank = 0; rank < node_of_rank_.size(); ++rank) {
    const auto leader = static_cast<std::size_t>(node_of_rank_[rank]);
    node_of_rank_[rank] = leader == rank ? nodes++ : node_of_rank_[leader];
  }
  all_alone_ = nodes == group.size();
  if (!all_alone_)
    leaders_ = group.split(members_.front() == group.rank() ? 0 : -1, 0, false, waiting_for_all(call, group));
}

int HierarchicalCollectives::member_of(int rank) const { return index_in(members_, rank); }

void HierarchicalCollectives::refuse_difference(const Signature& signature) {
  if (!out_of_step_.empty()) {
    fail(signature.name(), ": the nodes of this Comm have been out of step since an earlier error (",
         out_of_step_, "); end the job, or run with HALOPORT_CHECK=1, which tells every node");
  }
  // Each member fills its own entry, so the sum has them all.
  std::vector<Signature> all(members_.size());
  all[static_cast<std::size_t>(member_of(group_->rank()))] = signature;
  const std::span bytes = std::as_writable_bytes(std::span(all));
  static_cast<void>(
      node_.all_reduce(bytes.data(), bytes, sum_of_words_, {Signature(CommCall::all_gather), group_}));

  std::size_t other = 1;
  while (other + 1 < all.size() && all[other] == all[0]) ++other;
  const std::string cause =
      concat(signature.name(), ": ", difference_text(all[other], members_[other], all[0], members_[0]));
  if (!one_node()) out_of_step_ = cause;
  fail(cause);
}

void HierarchicalCollectives::barrier(const Signature& signature) {
  if (!all_alone_) compare(signature);
  if (one_node()) return;
  const auto what = waiting_for_all(signature.name(), *group_);
  if (all_alone_) return group_->barrier(transport::Patience::eager, what);
  if (leaders_) leaders_->barrier(transport::Patience::eager, what);
  node_.broadcast({}, 0, {signature, group_, true});
}

// Between nodes, short data is copied into one message with the bytes that check it. Long data follows those.
std::span<std::byte> HierarchicalCollectives::short_message(std::size_t data, std::size_t checks) {
  const std::size_t bytes =
      data + checks <= transport::most_bytes_in_rounds(group_->size()) ? data + checks : checks;
  if (copy_.size() < bytes) copy_.resize(bytes);
  return std::span(copy_).first(bytes);
}

// Calls `reduce(in, out)`, whose result combines `ranks` ranks. All are in the call before long data moves.
template <class Reduce>
void HierarchicalCollectives::reduce_and_check(const std::byte* in, std::span<std::byte> out,
                                               const Reducer& reducer, int ranks, const Signature& signature,
                                               const Reduce& reduce) {
  const std::span message = short_message(out.size(), 2 * reducer.size);
  const std::size_t copied = message.size() - 2 * reducer.size;
  std::byte* const numbers = std::copy_n(in, copied, message.data());
  write_check_numbers(reducer, numbers);
  reduce(message.data(), message);
  if (ranks > 0) verify_check_numbers(reducer, numbers, ranks, signature);
  std::copy_n(message.begin(), copied, out.begin());
  if (copied < out.size()) reduce(in, out);
}

void HierarchicalCollectives::exclusive_scan(const std::byte* in, std::span<std::byte> out,
                                             const Reducer& reducer, const Signature& signature) {
  compare(signature);
  const auto scan = [&](const std::byte* from, std::span<std::byte> to) {
    if (from != to.data()) std::copy_n(from, to.size(), to.begin());
    group_->exclusive_scan(to, reducer, waiting_for_all(signature.name(), *group_));
  };
  if (one_node()) return scan(in, out);
  reduce_and_check(in, out, reducer, group_->rank(), signature, scan);
}

void HierarchicalCollectives::all_reduce(const std::byte* in, std::span<std::byte> out,
                                         const Reducer& reducer, const Signature& signature) {
  if (one_node()) return reduce_on_node(in, out, reducer, {signature, group_});
  const auto what = [&] { return waiting_for_all(signature.name(), *group_)(); };
  reduce_and_check(in, out, reducer, group_->size(), signature,
                   [&](const std::byte* from, std::span<std::byte> to) {
                     if (all_alone_) return group_->all_reduce(from, to, reducer, what);
                     reduce_on_node(from, to, reducer, {signature, group_});
                     if (leaders_) leaders_->all_reduce(to.data(), to, reducer, what);
                     node_.broadcast(to, 0, {signature, group_, true});
                   });
}

// The root's words, plus zeros from all others.
void HierarchicalCollectives::broadcast_short(std::span<std::byte> bytes, int root,
                                              const Signature& signature) {
  std::array<std::uint64_t, most_bytes_for_short_broadcast / sizeof(std::uint64_t)> room;
  const std::span words = std::span(room).first((bytes.size() + sizeof(room[0]) - 1) / sizeof(room[0]));
  std::ranges::fill(words, 0);
  const std::span sum = std::as_writable_bytes(words);
  if (root == group_->rank()) std::ranges::copy(bytes, sum.begin());
  reduce_on_node(sum.data(), sum, sum_of_words_, {signature, group_});
  if (root != group_->rank()) std::copy_n(sum.begin(), bytes.size(), bytes.begin());
}

void HierarchicalCollectives::broadcast(std::span<std::byte> bytes, int root, const Signature& signature) {
  if (one_node()) return spread(bytes, root, signature);
  const std::span message = short_message(bytes.size(), sizeof(Signature));
  const std::size_t copied = message.size() - sizeof(Signature);
  std::byte* const data = message.data() + sizeof(Signature);
  std::memcpy(message.data(), &signature, sizeof(Signature));
  if (root == group_->rank()) std::copy_n(bytes.begin(), copied, data);
  spread(message, root, signature);
  Signature roots;
  std::memcpy(&roots, message.data(), sizeof(Signature));
  if (roots != signature)
    fail(signature.name(), ": ", difference_text(signature, group_->rank(), roots, root));
  if (root != group_->rank()) std::copy_n(data, copied, bytes.begin());
  if (copied < bytes.size()) spread(bytes, root, signature);
}

void HierarchicalCollectives::spread(std::span<std::byte> bytes, int root, const Signature& signature) {
  const auto what = waiting_for_all(signature.name(), *group_);
  if (all_alone_) return group_->broadcast(bytes, root, what);
  const bool root_here = std::ranges::binary_search(members_, root);
  if (root_here && bytes.size() <= most_bytes_for_short_broadcast) {
    broadcast_short(bytes, root, signature);
  } else {
    compare(signature);
    if (bytes.size() >= least_bytes_for_mpi_broadcast) return group_->broadcast(bytes, root, what);
    if (root_here) node_.broadcast(bytes, member_of(root), {signature, group_});
  }
  if (leaders_) leaders_->broadcast(bytes, node_of_rank_[static_cast<std::size_t>(root)], what);
  if (!root_here) node_.broadcast(bytes, 0, {signature, group_, true});
}

}  // namespace haloport::detail
