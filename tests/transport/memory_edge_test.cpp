#include "transport/memory_edge.hpp"

#include "support/random.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <thread>

namespace haloport::transport {
namespace {

// Between threads, where a race detector can see the protocol.
TEST(MemoryEdge, CarriesEveryRoundBetweenTwoThreads) {
  const Lanes lanes{.capacities = {8, 400}, .alignment = 8};
  const std::shared_ptr<std::byte> block = private_block(lanes);
  const auto message = [&](std::uint64_t end, std::uint64_t round, std::size_t lane) {
    const std::uint64_t seed = test::mix(4 * round + 2 * lane + end);
    return std::vector<std::byte>(seed % (lanes.capacities[lane] + 1), static_cast<std::byte>(seed >> 32));
  };
  const auto play = [&](std::uint64_t end) {
    MemoryEdge edge(block, lanes, end == 0 ? MemoryEdge::End::first : MemoryEdge::End::second, Route::self);
    for (std::uint64_t round = 0; round < 5000; ++round) {
      for (const std::size_t lane : {0U, 1U}) {
        const std::vector<std::byte> out = message(end, round, lane);
        std::copy(out.begin(), out.end(), edge.buffer(lane));
        edge.send(lane, out.size());
      }
      for (const std::size_t lane : {end, 1 - end}) {
        while (!edge.arrived(lane)) std::this_thread::yield();
        const std::span<std::byte> in = edge.take(lane);
        EXPECT_EQ(std::vector(in.begin(), in.end()), message(1 - end, round, lane));
      }
    }
  };
  const std::jthread other(play, 1);
  play(0);
}

TEST(MemoryEdge, AlignsItsBuffers) {
  for (const std::size_t alignment : {1U, 64U, 4096U}) {
    const Lanes lanes{.capacities = {3, 5000}, .alignment = alignment};
    const std::shared_ptr<std::byte> block = private_block(lanes);
    const MemoryEdge edge(block, lanes, MemoryEdge::End::second, Route::self);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(edge.buffer(1)) % alignment, 0U);
    EXPECT_LE(edge.buffer(1) + 5000, block.get() + MemoryEdge::block_size(lanes));
  }
}

}  // namespace
}  // namespace haloport::transport
