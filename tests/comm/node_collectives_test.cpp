// Between threads, where a race detector can see the collectives of a node.
#include "comm/node_collectives.hpp"
#include "core/crowded_cores.hpp"

#include "comm/pipe.hpp"
#include "transport/memory_edge.hpp"

#include <gtest/gtest.h>

#include <map>
#include <thread>

namespace haloport::detail {
namespace {

class Wires {
 public:
  NodeCollectives team_of(int member, int members) {
    std::vector<NodeCollectives::Partner> partners;
    for (const int other : NodeCollectives::partners_of(member, members)) {
      const auto end = [&](int kind, const transport::Lanes& lanes) {
        std::shared_ptr<std::byte>& block = blocks_[{std::min(member, other), std::max(member, other), kind}];
        if (!block) block = transport::private_block(lanes);
        using End = transport::MemoryEdge::End;
        return std::make_unique<transport::MemoryEdge>(
            block, lanes, member < other ? End::first : End::second, Route::shared_memory);
      };
      partners.push_back({other, end(-1, pipe_lanes()),
                          Queue(end(member, Queue::shape()), Queue::End::writer),
                          Queue(end(other, Queue::shape()), Queue::End::reader)});
    }
    return {member, members, std::move(partners)};
  }

 private:
  std::map<std::array<int, 3>, std::shared_ptr<std::byte>> blocks_;
};

void sum_and_broadcast(NodeCollectives team, int member, int members) {
  const Reducer sum = reducer_for(operand<std::int64_t>, Reduction::sum);
  for (int round = 0; round < 60; ++round) {
    const auto terms = [&](std::int64_t scale, std::int64_t offset) {
      std::vector<std::int64_t> values(
          std::array<std::size_t, 4>{0, 1, 700, 20000}[static_cast<std::size_t>(round % 4)]);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = scale * static_cast<std::int64_t>(i) + offset;
      return values;
    };
    std::vector<std::int64_t> values = terms(member, round);
    const std::span<std::byte> bytes = std::as_writable_bytes(std::span(values));
    EXPECT_TRUE(team.all_reduce(bytes.data(), bytes, sum, {Signature(CommCall::sum)}));
    EXPECT_EQ(values, terms(members * (members - 1) / 2, members * round));
    std::ranges::copy(terms(member, round), values.begin());
    team.broadcast(bytes, round / 4 % members, {Signature(CommCall::broadcast)});
    EXPECT_EQ(values, terms(round / 4 % members, round));
  }
}

TEST(NodeCollectives, SumsAndBroadcastsBetweenThreads) {
  crowded_cores = true;
  for (const int members : {2, 3, 4, 7}) {
    Wires wires;
    std::vector<std::jthread> threads;
    threads.reserve(static_cast<std::size_t>(members));
    for (int member = 0; member < members; ++member)
      threads.emplace_back(sum_and_broadcast, wires.team_of(member, members), member, members);
  }
}

}  // namespace
}  // namespace haloport::detail
