#include "transport/shared/block_pool.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <set>
#include <system_error>

namespace haloport::transport {
namespace {

TEST(BlockPool, BothWaysReachTheSameMemoryAndLeaveNoFile) {
  for (const SharingMethod method : {SharingMethod::memfd, SharingMethod::named}) {
    for (const std::size_t size : {256U, 1U << 20}) {
      BlockPool owner;
      BlockPool peer;
      const BlockPool::Offer offer = owner.offer(size, method);
      const std::shared_ptr<std::byte> block = peer.accept(offer.address);
      offer.block.get()[size - 1] = std::byte{42};
      EXPECT_NE(block, offer.block);
      EXPECT_EQ(block.get()[size - 1], std::byte{42});
      EXPECT_FALSE(
          std::filesystem::exists("/dev/shm/haloport-" + std::to_string(offer.address.segment.nonce)));
    }
  }
  EXPECT_EQ(Segment::on_offer(), 0);
}

TEST(BlockPool, RefusesASegmentThatIsNotTheOneMeant) {
  BlockPool owner;
  const BlockPool::Offer offer = owner.offer(256, SharingMethod::memfd);
  BlockAddress other_file = offer.address;
  other_file.segment.descriptor = 1;
  BlockAddress other_size = offer.address;
  other_size.segment.size *= 2;
  EXPECT_THROW(BlockPool().accept(other_file), std::system_error);
  EXPECT_THROW(BlockPool().accept(other_size), std::system_error);
}

TEST(BlockPool, ReusesABlockOnlyAfterBothEndsHaveLeft) {
  BlockPool owner;
  BlockPool peer;
  std::set<std::uint64_t> segments;
  std::vector<std::shared_ptr<std::byte>> kept;
  for (int round = 0; round < 5000; ++round) {
    const BlockPool::Offer offer =
        owner.offer(128 * static_cast<std::size_t>(1 + round % 7), SharingMethod::memfd);
    std::shared_ptr<std::byte> block = peer.accept(offer.address);
    offer.segment->withdraw();
    segments.insert(offer.address.segment.nonce);
    ASSERT_EQ(*block, std::byte{0});
    *block = std::byte{round % 500 == 0 ? std::uint8_t{1} : std::uint8_t{2}};
    if (round % 500 == 0) kept.push_back(block);
  }
  for (const auto& block : kept) EXPECT_EQ(*block, std::byte{1});
  EXPECT_LE(segments.size(), 3U);
}

TEST(BlockPool, KeepsThousandsOfBlocksInAFewSegments) {
  BlockPool owner;
  std::set<std::uint64_t> segments;
  std::vector<BlockPool::Offer> offers;
  for (int round = 0; round < 4000; ++round) {
    offers.push_back(owner.offer(1024, SharingMethod::memfd));
    segments.insert(offers.back().address.segment.nonce);
  }
  EXPECT_LE(segments.size(), 32U);
}

}  // namespace
}  // namespace haloport::transport
