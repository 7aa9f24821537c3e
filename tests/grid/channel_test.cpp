#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <numeric>

namespace haloport::test {
namespace {

ProcessGrid ring_of(const Comm& comm) { return {comm, {.ranks = {0}, .periodic = true}}; }

void fill(const Channel<int>& channel, int first) {
  std::iota(channel.buffer().begin(), channel.buffer().end(), first);
}

bool counts_from(const Channel<int>& channel, int first) {
  return std::ranges::all_of(channel.buffer(), [&](int value) { return value == first++; });
}

// One of several channels of a direction, on the library's buffer or on ours.
struct End {
  bool sends;
  int axis;
  Side side;
  int k = 0;
  std::vector<int> storage{};
  Channel<int> channel{};

  [[nodiscard]] int first_value(int sender, int round) const {
    return (((round * 8 + sender) * 2 + axis) * 2 + (sends == (side == Side::high) ? 1 : 0)) * 4 + k;
  }
};

std::vector<End> make_ends(const ProcessGrid& processes, Random& random) {
  constexpr std::array counts{1, 0, 9000};
  std::vector<End> ends;
  ends.reserve(24);
  for (int i = 0; i < 24; ++i)
    ends.push_back({.sends = i % 2 == 0, .axis = i / 2 % 2, .side = i / 4 % 2 == 0 ? Side::low : Side::high});
  random.shuffle(ends);
  for (End& end : ends) {
    end.k = static_cast<int>(std::count_if(ends.data(), &end, [&](const End& e) {
      return e.sends == end.sends && e.axis == end.axis && e.side == end.side;
    }));
    const int count = counts.at(static_cast<std::size_t>(end.k));
    end.storage.resize(static_cast<std::size_t>(count));
    if (random.one_in(2)) {
      end.channel = end.sends ? send_channel(processes, end.axis, end.side, end.storage)
                              : receive_channel(processes, end.axis, end.side, end.storage);
    } else {
      end.channel = end.sends ? send_channel<int>(processes, end.axis, end.side, count)
                              : receive_channel<int>(processes, end.axis, end.side, count);
    }
  }
  return ends;
}

TEST(Channels, PairByTheirOrderWithinADirection) {
  on_ranks({1, 2, 4, 6, 8}, [](const Comm& comm) {
    const ProcessGrid processes(comm, {.ranks = {0, 0}, .periodic = {true, comm.size() != 6}});
    Random random(static_cast<std::uint64_t>(comm.rank()));
    std::vector<End> ends = make_ends(processes, random);
    ChannelSet all;
    for (const End& end : ends) all.add(end.channel);
    for (int round = 0; round < 8; ++round) {
      for (End& end : ends) fill(end.channel, end.sends ? end.first_value(comm.rank(), round) : -1);
      if (round % 2 == 0) {
        for (End& end : ends) end.channel.start();
        for (End& end : ends) end.channel.finish();
      } else {
        all.start();
        while (round % 4 == 1 && !all.test()) {
        }
        all.finish();
      }
      for (const End& end : ends) {
        const int peer = processes.neighbour(end.axis, end.side == Side::low ? -1 : 1);
        EXPECT_TRUE(end.sends ||
                    counts_from(end.channel, peer == no_rank ? -1 : end.first_value(peer, round)));
        EXPECT_TRUE(round < 7 || peer == no_rank || end.channel.route() == expected_route(comm.rank(), peer));
      }
    }
  });
}

TEST(Channels, MakingAndStartingOneInvolvesNoOtherRank) {
  on_ranks({1, 2, 3}, [](const Comm& comm) {
    for (const int count : {5, 300000}) {
      const ProcessGrid ring = ring_of(comm);
      {
        Channel<int> out = send_channel<int>(ring, 0, Side::high, count);
        fill(out, comm.rank());
        out.start();
        out.finish();
      }
      comm.barrier();
      Channel<int> in = receive_channel<int>(ring, 0, Side::low, count);
      in.start();
      in.finish();
      EXPECT_TRUE(counts_from(in, in.peer()));
    }
  });
}

TEST(Channels, ASenderThatRunsAheadLosesNothing) {
  on_ranks({2}, [](const Comm& comm) {
    for (const int count : {1, 20000, 300000}) {
      const ProcessGrid ring = ring_of(comm);
      Channel<int> end = comm.rank() == 0 ? send_channel<int>(ring, 0, Side::low, count)
                                          : receive_channel<int>(ring, 0, Side::high, count);
      const int* const address = end.buffer().data();
      for (int round = 0; round < 30; ++round) {
        if (comm.rank() == 0) fill(end, round);
        end.start();
        end.finish();
        EXPECT_TRUE(counts_from(end, round) && end.buffer().data() == address);
      }
    }
  });
}

TEST(Channels, DroppedAtAnyMomentLeaveNothingForLaterOnes) {
  on_ranks({2}, [](const Comm& comm) {
    const ProcessGrid ring = ring_of(comm);
    for (int trial = 0; trial < 48; ++trial) {
      const int count = trial % 2 == 0 ? 3 : 30000;
      Channel<int> end = comm.rank() == 0 ? send_channel<int>(ring, 0, Side::high, count)
                                          : receive_channel<int>(ring, 0, Side::low, count);
      for (int round = 0; round < trial / 8; ++round) {
        fill(end, comm.rank() == 0 ? 10 * trial + round : -1);
        end.start();
        end.finish();
        EXPECT_TRUE(counts_from(end, 10 * trial + round));
        comm.barrier();
      }
      if ((trial >> (1 + comm.rank()) & 1) != 0) end.start();
    }
  });
}

TEST(Channels, TagsDoNotRunOut) {
  on_ranks({2}, [](const Comm& comm) {
    const ProcessGrid ring = ring_of(comm);
    for (int trial = 0; trial < 17000; ++trial) {
      int value = comm.rank() == 0 ? trial : -1;
      const std::span one(&value, 1);
      Channel<int> end = comm.rank() == 0 ? send_channel(ring, 0, Side::high, one)
                                          : receive_channel(ring, 0, Side::low, one);
      end.start();
      end.finish();
      EXPECT_EQ(value, trial);
      if (trial % 100 == 0) comm.barrier();
    }
  });
}

TEST(Channels, RefuseMisuse) {
  on_ranks({1, 2}, [](const Comm& comm) {
    const ProcessGrid ring = ring_of(comm);
    EXPECT_REFUSED(send_channel<int>(ring, 1, Side::low, 4), "no axis 1");
    EXPECT_REFUSED(receive_channel<int>(ring, 0, Side::low, -4), "count is -4");
    Channel<int> out = send_channel<int>(ring, 0, Side::high, 4);
    out.start();
    EXPECT_REFUSED(out.start(), "send channel 0 to the high side of axis 0", "still in flight");
    const auto receive_five = [&] {
      Channel<int> in = receive_channel<int>(ring, 0, Side::low, 5);
      in.start();
      in.finish();
    };
    EXPECT_REFUSED(receive_five(), "sends 16 bytes", "has 20");
    if (comm.size() > 1) return;
    Channel<int> lonely = receive_channel<int>(ring, 0, Side::high, 1);
    lonely.start();
    EXPECT_REFUSED(lonely.finish(), "for ever");
  });
}

}  // namespace
}  // namespace haloport::test
