// Plans are plain data, so one process can play those of thousands of ranks.
#pragma once

#include "exchange/pieces.hpp"
#include "pack/copy.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <map>

namespace haloport::test {

/// For plans whose ranks all have the same stages, or none.
class PlayedRanks {
 public:
  explicit PlayedRanks(detail::Link link) : link_(link) {}

  /// The next rank.
  void add(detail::ExchangePlan plan, std::vector<std::byte*> arrays) {
    for (const std::int64_t bytes : plan.scratch)
      arrays.push_back(scratch_.emplace_back(static_cast<std::size_t>(bytes), std::byte{0xAB}).data());
    stages_ = std::max(stages_, plan.stages.size());
    if (plan.buffered) first_with_peers_ = 1;
    ranks_.push_back({std::move(plan), std::move(arrays)});
  }

  /// Goes as far as sending the first messages.
  void start() {
    for (std::size_t stage = 0; stage <= first_with_peers_; ++stage) send(stage);
  }

  void finish() {
    for (std::size_t stage = first_with_peers_; stage < stages_; ++stage) {
      receive(stage);
      send(stage + 1);
    }
    EXPECT_TRUE(mail_.empty());
  }

 private:
  using Sliced = detail::SlicedCopy<detail::Copy>;

  struct Rank {
    detail::ExchangePlan plan;
    std::vector<std::byte*> arrays;

    void copy(const std::vector<detail::Transfer>& transfers) const {
      for (const detail::Transfer& each : transfers) {
        const detail::Copy compiled(each);
        compiled(arrays[each.from_array] + each.from, arrays[each.to_array] + each.to);
      }
    }
  };

  struct Message {
    detail::Capacities window;
    std::vector<std::vector<std::byte>> pieces{};
  };

  void send(std::size_t stage) {
    for (const Rank& rank : ranks_) {
      if (stage >= rank.plan.stages.size()) continue;
      for (const detail::PeerTransfers& peer : rank.plan.stages[stage].peers) {
        const detail::Pieces pieces(peer, rank.plan, link_);
        std::vector<Sliced> sends;
        for (const auto& each : peer.sends)
          sends.emplace_back(packed(each), detail::Slicer(each, pieces.limit.first));
        Message& message = mail_[{&rank - ranks_.data(), peer.rank}] = {pieces.window};
        detail::SlicePosition at;
        for (const std::size_t capacity : pieces.window) {
          std::vector<std::byte>& piece = message.pieces.emplace_back(capacity);
          const auto pack = [&](const Sliced& each, const detail::Slice& slice, std::int64_t offset) {
            each.copy_of(slice)(rank.arrays[each.from_array] + slice.from, piece.data() + offset);
          };
          piece.resize(static_cast<std::size_t>(next_piece(sends, pieces.limit, at, pack)));
        }
      }
      rank.copy(rank.plan.stages[stage].while_sending);
    }
  }

  void receive(std::size_t stage) {
    for (const Rank& rank : ranks_) {
      if (stage >= rank.plan.stages.size()) continue;
      for (const detail::PeerTransfers& peer : rank.plan.stages[stage].peers) {
        const detail::Pieces pieces(peer, rank.plan, link_);
        const auto message = mail_.extract({peer.rank, &rank - ranks_.data()});
        ASSERT_FALSE(message.empty());
        ASSERT_EQ(message.mapped().window, pieces.window);
        std::vector<Sliced> receives;
        for (const auto& each : peer.receives)
          receives.emplace_back(unpacked(each), detail::Slicer(each, pieces.limit.first));
        detail::SlicePosition at;
        for (const std::vector<std::byte>& piece : message.mapped().pieces) {
          const auto unpack = [&](const Sliced& each, const detail::Slice& slice, std::int64_t offset) {
            each.copy_of(slice)(piece.data() + offset, rank.arrays[each.to_array] + slice.to);
          };
          ASSERT_EQ(next_piece(receives, pieces.limit, at, unpack), std::ssize(piece));
        }
      }
      rank.copy(rank.plan.stages[stage].after_receiving);
    }
  }

  detail::Link link_;
  std::vector<Rank> ranks_;
  std::deque<std::vector<std::byte>> scratch_;
  std::map<std::pair<long, long>, Message> mail_;
  std::size_t stages_ = 0;
  std::size_t first_with_peers_ = 0;
};

}  // namespace haloport::test
