#include "comm/two_levels.hpp"

#include "comm/edges.hpp"
#include "comm/pipe.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

// From here on, MPI's single copy of data that has not changed beats our two.
constexpr std::size_t least_bytes_for_mpi_broadcast = std::size_t{256} << 10;

int index_in(std::span<const int> sorted, int value) {
  return static_cast<int>(std::ranges::lower_bound(sorted, value) - sorted.begin());
}

NodeTeam open_team(transport::Group& group, std::string_view call) {
  const std::span<const int> members = group.node_ranks();
  const int member = index_in(members, group.rank());
  std::vector<transport::EdgeRequest> requests;
  for (const int partner : NodeTeam::partners_of(member, static_cast<int>(members.size()))) {
    const int peer = members[static_cast<std::size_t>(partner)];
    const int out = member < partner ? 1 : 2;
    requests.push_back({peer, 0, pipe_lanes(), pipe_lanes()});
    for (const int id : {out, 3 - out}) requests.push_back({peer, id, Queue::shape(), Queue::shape()});
  }
  auto edges = open_edges(group, requests, std::string(call));
  std::vector<NodeTeam::Partner> partners;
  for (std::size_t i = 0; i < edges.size(); i += 3) {
    partners.push_back({requests[i].peer, std::move(edges[i]),
                        Queue(std::move(edges[i + 1]), Queue::End::writer),
                        Queue(std::move(edges[i + 2]), Queue::End::reader)});
  }
  return {member, static_cast<int>(members.size()), std::move(partners)};
}

}  // namespace

TwoLevels::TwoLevels(transport::Group& group, std::string_view call)
    : group_(&group), members_(group.node_ranks()), team_(open_team(group, call)) {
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

int TwoLevels::member_of(int rank) const { return index_in(members_, rank); }

void TwoLevels::barrier(std::string_view call) {
  if (all_alone_) return group_->barrier(transport::Patience::eager, waiting_for_all(call, *group_));
  team_.all_reduce(nullptr, {}, {}, {call, group_});
  if (one_node()) return;
  if (leaders_) leaders_->barrier(transport::Patience::eager, waiting_for_all(call, *group_));
  team_.broadcast({}, 0, {call, group_, true});
}

void TwoLevels::all_reduce(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                           std::string_view call) {
  if (all_alone_) return group_->all_reduce(in, out, reducer, waiting_for_all(call, *group_));
  team_.all_reduce(in, out, reducer, {call, group_});
  if (one_node()) return;
  if (leaders_) leaders_->all_reduce(out.data(), out, reducer, waiting_for_all(call, *group_));
  team_.broadcast(out, 0, {call, group_, true});
}

void TwoLevels::broadcast(std::span<std::byte> bytes, int root, std::string_view call) {
  if (all_alone_ || bytes.size() >= least_bytes_for_mpi_broadcast)
    return group_->broadcast(bytes, root, waiting_for_all(call, *group_));
  const bool root_here = std::ranges::binary_search(members_, root);
  if (root_here) team_.broadcast(bytes, member_of(root), {call, group_});
  if (leaders_)
    leaders_->broadcast(bytes, node_of_rank_[static_cast<std::size_t>(root)], waiting_for_all(call, *group_));
  if (!root_here) team_.broadcast(bytes, 0, {call, group_});
}

}  // namespace haloport::detail
