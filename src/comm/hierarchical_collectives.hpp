// Collectives in two levels: a node's ranks in shared memory, and one rank of each node through MPI.
#pragma once

#include "comm/node_collectives.hpp"
#include "transport/group.hpp"

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace haloport::detail {

/// Every call is collective, and throws on all ranks of a node whose signatures differ. Between nodes,
/// reductions carry check numbers, and broadcasts the root's signature.
class HierarchicalCollectives {
 public:
  /// `call` names the caller in messages.
  HierarchicalCollectives(transport::Group& group, std::string_view call);

  /// Only compares the signatures, ahead of a call that MPI carries.
  void compare(const Signature& signature, transport::Patience patience = transport::Patience::eager) {
    reduce_on_node(nullptr, {}, {}, {signature, group_, false, patience});
  }
  void barrier(const Signature& signature);
  void all_reduce(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                  const Signature& signature);
  /// Leaves anything in rank 0's `out`.
  void exclusive_scan(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                      const Signature& signature);
  void broadcast(std::span<std::byte> bytes, int root, const Signature& signature);

 private:
  void reduce_on_node(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                      const NodeCollectives::Call& call) {
    if (!out_of_step_.empty() || !node_.all_reduce(in, out, reducer, call)) refuse_difference(call.signature);
  }
  [[noreturn]] void refuse_difference(const Signature& signature);
  std::span<std::byte> short_message(std::size_t data, std::size_t checks);
  template <class Reduce>
  void reduce_and_check(const std::byte* in, std::span<std::byte> out, const Reducer& reducer, int ranks,
                        const Signature& signature, const Reduce& reduce);
  void spread(std::span<std::byte> bytes, int root, const Signature& signature);
  void broadcast_short(std::span<std::byte> bytes, int root, const Signature& signature);

  [[nodiscard]] bool one_node() const noexcept { return node_of_rank_.empty(); }
  [[nodiscard]] int member_of(int rank) const;

  transport::Group* group_;
  std::span<const int> members_;
  NodeCollectives node_;
  Reducer sum_of_words_ = reducer_for(operand<std::uint64_t>, Reduction::sum);
  std::vector<int> node_of_rank_;
  std::unique_ptr<transport::Group> leaders_;  // null unless this rank is the first of one of several nodes
  bool all_alone_ = false;                     // whether every node has one rank
  std::vector<std::byte> copy_;                // holds the `short_message`
  std::string out_of_step_;  // why this node has left a call that the other nodes are still in
};

}  // namespace haloport::detail
