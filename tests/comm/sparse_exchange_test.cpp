#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <map>
#include <numeric>
#include <optional>

namespace haloport::test {
namespace {

using Messages = std::map<int, std::vector<int>>;

std::optional<std::vector<int>> random_message(int round, int from, int to) {
  Random random(static_cast<std::uint64_t>(round * 10000 + from * 100 + to));
  if (!random.one_in(1 + round % 3)) return std::nullopt;
  std::vector<int> values(random.pick<std::size_t>({0, 1, 7, 7, 7, 20'000}));
  std::iota(values.begin(), values.end(), from * 1000 + to);
  return values;
}

void expect_random_messages(const Comm& comm, int round) {
  Messages sent;
  Messages wanted;
  for (int other = 0; other < comm.size(); ++other) {
    if (const auto out = random_message(round, comm.rank(), other)) sent[other] = *out;
    if (const auto in = random_message(round, other, comm.rank())) wanted[other] = *in;
  }
  EXPECT_TRUE(comm.sparse_exchange(sent) == wanted) << round;
}

TEST(SparseExchange, CallsInARowDoNotMix) {
  on_ranks({1, 2, 5, 8}, [](const Comm& comm) {
    for (int round = 0; round < 9; ++round) expect_random_messages(comm, round);
  });
}

TEST(SparseExchange, ReachesMoreRanksThanItHasMessagesInFlight) {
  on_ranks({3, 36}, [](const Comm& comm) {
    std::vector<std::pair<int, std::vector<int>>> sent;
    for (int other = comm.size(); other-- > 0;)
      sent.emplace_back(other, std::vector<int>(3000, 100 * comm.rank() + other));
    const Messages came = comm.sparse_exchange(sent);
    for (int other = 0; other < comm.size(); ++other)
      EXPECT_EQ(came.at(other), std::vector<int>(3000, 100 * other + comm.rank()));
  });
}

TEST(SparseExchange, OneRanksMistakeIsRefusedOnAll) {
  on_ranks({3}, [](const Comm& comm) {
    const bool last = comm.rank() == 2;
    EXPECT_REFUSED(comm.sparse_exchange(Messages{{last ? 3 : 0, {1}}}), "a receiver", "on rank 2");
    using Pairs = std::vector<std::pair<int, std::string>>;
    EXPECT_REFUSED(comm.sparse_exchange(Pairs{{0, "a"}, {last ? 0 : 1, "b"}}), "two messages for rank 0");
    expect_random_messages(comm, 0);
    EXPECT_REFUSED(
        last ? comm.sparse_exchange(Pairs{{0, "four"}}).size() : comm.sparse_exchange(Messages{}).size(),
        "the element is");
  });
}

}  // namespace
}  // namespace haloport::test
