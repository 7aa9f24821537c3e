#include "diagnosis/report.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace haloport::diagnosis {
namespace {

WaitInfo waits(int rank, int peer, const std::string& call) {
  return {rank, peer, call, call + " waits for " + std::to_string(peer), "n" + std::to_string(rank / 100)};
}

TEST(Report, FollowsTheChainToARankThatDoesNotAnswer) {
  const std::vector others{waits(1, 0, "sum"), waits(2, 5, "b"), waits(3, 0, "sum"), waits(4, 2, "a")};
  EXPECT_EQ(report(waits(0, 4, "a"), others, std::vector{5, 6, 7, 9}),
            "\n  rank 0 on n0: a waits for 4"
            "\n  rank 4 on n0: a waits for 2"
            "\n  rank 2 on n0: b waits for 5"
            "\n  Also waiting:"
            "\n  rank 1 on n0: sum waits for 0, and 1 more rank in this call"
            "\n  No answer from ranks 5-7, 9: computing, inside an MPI call, or stopped.");
}

TEST(Report, NamesACycleThatTheSpeakerIsNotIn) {
  const std::vector others{waits(1, 2, "a"), waits(2, 3, "b"), waits(3, 1, "c")};
  EXPECT_TRUE(
      report(waits(0, 1, "a"), others, {})
          .ends_with("c waits for 1\n  That is a cycle of 3 ranks, from rank 1 on: make their calls in "
                     "one order."));
}

TEST(Report, StaysShortOnTenThousandRanksAndKeepsTheCause) {
  std::vector<WaitInfo> others;
  std::vector<int> silent;
  for (int rank = 1; rank < 5000; ++rank) others.push_back(waits(rank, (rank + 1) % 5000, "ring"));
  for (int rank = 5000; rank < 10000; rank += 2) {
    others.push_back(waits(rank, 0, rank == 7778 ? "stray" : "plan " + std::to_string(rank % 50)));
    silent.push_back(rank + 1);
  }
  const std::string text = report(waits(0, 1, "ring"), others, silent);
  EXPECT_LE(std::ranges::count(text, '\n'), 20);
  EXPECT_LT(text.size(), 1500U);
  for (const char* part : {"rank 4999 on n49: ring waits for 0", "a cycle of 5000 ranks", "... 4990 ranks",
                           "rank 7778 on n77: stray", "5015 and 2492 more"})
    EXPECT_NE(text.find(part), std::string::npos) << part << " is not in" << text;
}

}  // namespace
}  // namespace haloport::diagnosis
