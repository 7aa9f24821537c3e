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

/// Recursive doubling. The largest power of two of the members form a hypercube. Each extra member is paired
/// with the member before it, which acts for both. So a sum has the same order at every length.
///
/// Members share only the buffers of their edges, so `MemoryEdge` provides all the memory ordering.
class NodeCollectives {
 public:
  struct Partner {
    int rank = 0;  ///< for error messages
    std::unique_ptr<transport::Edge> pipe;
    std::optional<Queue> out;
    std::optional<Queue> in;
  };

  struct Call {
    Signature signature;
    const transport::Group* group = nullptr;  ///< for reports
    bool beyond_node = false;  ///< whether this node's ranks have arrived, and the wait is for other nodes
    transport::Patience patience = transport::Patience::eager;
  };

  /// A member's partners: the one it is paired with, if any, then one for each hypercube dimension.
  static std::vector<int> partners_of(int member, int members);

  NodeCollectives(int member, int members, std::vector<Partner> partners);

  /// `in` may be `out`. With no bytes it is a barrier. If the members' signatures differ, it returns false on
  /// all of them, and `out` is undefined.
  [[nodiscard]] bool all_reduce(const std::byte* in, std::span<std::byte> out, const Reducer& reducer,
                                const Call& call);
  /// All members must give the same root and length.
  void broadcast(std::span<std::byte> bytes, int root, const Call& call);

 private:
  struct Place {
    int vertex = 0;
    bool paired = false;
    bool extra = false;
  };
  struct Job {
    const Reducer* reducer;
    const Call* call;
    bool agreed = true;  // false once another signature has been seen
  };

  static Place place_of(int member, int members);

  void reduce_over(std::size_t dimension, const std::byte* in, std::span<std::byte> out, Job& job);
  template <class Sink>
  static void exchange_with(Partner& partner, std::span<const std::byte> send, Sink sink, Job& job);
  static void combine_with(Partner& partner, std::span<const std::byte> send, const std::byte* mine,
                           std::span<std::byte> out, Job& job);
  void relay(std::span<std::byte> piece, const Place& root, const Call& call);

  int members_;
  Place place_;
  std::vector<Partner> partners_;
  std::span<Partner> cube_;
};

}  // namespace haloport::detail
