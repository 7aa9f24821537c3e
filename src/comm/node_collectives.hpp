// Collectives among the ranks of one node.
#pragma once

#include "comm/queue.hpp"
#include "comm/signature.hpp"
#include "core/reducer.hpp"
#include "transport/edge.hpp"
#include "transport/group.hpp"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace haloport::detail {

/// The largest power of two of the members form a hypercube. Each of the others is the guest of the member
/// before it, which speaks for it. So every sum has one tree, over the members in order, whatever its length.
///
/// Members share nothing but the buffers of their edges, so `MemoryEdge`'s memory order covers all of it.
class NodeCollectives {
 public:
  struct Partner {
    int rank = 0;  ///< for messages
    std::unique_ptr<transport::Edge> pipe;
    std::optional<Queue> out;
    std::optional<Queue> in;
  };

  struct Call {
    Signature signature;
    const transport::Group* group = nullptr;  ///< for reports
    bool beyond_node = false;  ///< whether all members have come, and what is missing is on other nodes
    transport::Patience patience = transport::Patience::eager;
  };

  /// The members that one talks to: its host or its guest if it has one, and then one for each dimension.
  static std::vector<int> partners_of(int member, int members);

  NodeCollectives(int member, int members, std::vector<Partner> partners);

  /// `in` may be `out`. With no bytes it is a barrier. If the members' signatures differ, it returns false on
  /// all of them, with anything in `out`.
  [[nodiscard]] bool all_reduce(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                                const Call& call);
  /// The members have agreed on the root and the length.
  void broadcast(std::span<std::byte> bytes, int root, const Call& call);

 private:
  struct Place {
    int corner = 0;
    bool paired = false;
    bool guest = false;
  };
  struct Job {
    const Reducer* reducer;
    const Call* call;
    bool agreed = true;  // whether the members heard of so far have this one's signature
  };

  static Place place_of(int member, int members);

  void reduce_over(std::size_t dimension, const std::byte* in, std::span<std::byte> out, Job& job);
  template <class Sink>
  static void swap_with(Partner& partner, std::span<const std::byte> send, Sink sink, Job& job);
  static void combine_with(Partner& partner, std::span<const std::byte> send, const std::byte* mine,
                           std::span<std::byte> out, Job& job);
  void relay(std::span<std::byte> piece, const Place& root, const Call& call);

  int members_;
  Place place_;
  std::vector<Partner> partners_;
  std::span<Partner> cube_;
};

}  // namespace haloport::detail
