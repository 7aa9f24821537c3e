// Collectives in two levels: a node's ranks in shared memory, and one rank of each node through MPI.
#pragma once

#include "comm/node_team.hpp"
#include "transport/group.hpp"

#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// Every call is collective, and `call` names the caller in messages.
class TwoLevels {
 public:
  TwoLevels(transport::Group& group, std::string_view call);

  void barrier(std::string_view call);
  void all_reduce(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                  std::string_view call);
  void broadcast(std::span<std::byte> bytes, int root, std::string_view call);

 private:
  [[nodiscard]] bool one_node() const noexcept { return node_of_rank_.empty(); }
  [[nodiscard]] int member_of(int rank) const;

  transport::Group* group_;
  std::span<const int> members_;
  NodeTeam team_;
  std::vector<int> node_of_rank_;
  std::unique_ptr<transport::Group> leaders_;  // null unless this rank is the first of one of several nodes
  bool all_alone_ = false;                     // whether every node has one rank
};

}  // namespace haloport::detail
