// Ranks that give a call different arguments.
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <cstdlib>
#include <string>

namespace haloport::test {
namespace {

bool on_one_node(const Comm& comm) {
  for (int rank = 1; rank < comm.size(); ++rank) {
    if (expected_route(0, rank) != Route::shared_memory) return false;
  }
  return true;
}

bool checking() { return std::getenv("HALOPORT_CHECK") != nullptr; }

// Runs `body` once for each rank as the odd one, wherever all ranks are told.
void with_an_odd_rank(const std::function<void(const Comm&, bool odd)>& body) {
  on_ranks({2, 3, 4, 7}, [&](const Comm& comm) {
    if (!on_one_node(comm) && !checking()) return;
    for (int odd = 0; odd < comm.size(); ++odd) {
      body(comm, comm.rank() == odd);
      EXPECT_EQ(comm.sum(comm.rank() + 1), comm.size() * (comm.size() + 1) / 2);
    }
  });
}

// Calls `call` with one int64 on the odd rank, and with one double on the others.
template <class Call>
void in_two_types(bool odd, const Call& call) {
  std::vector<std::int64_t> integers{1};
  std::vector<double> reals{1};
  EXPECT_REFUSED(odd ? call(integers) : call(reals), "the element is", "int64 on rank", "float64 on rank");
}

TEST(Disagreement, InTheTypeIsRefusedOnAllRanks) {
  with_an_odd_rank([](const Comm& comm, bool odd) {
    in_two_types(odd, [&](auto& data) { comm.sum(data); });
    in_two_types(odd, [&](auto& data) { comm.min(data); });
    in_two_types(odd, [&](auto& data) { comm.exclusive_scan(data); });
    in_two_types(odd, [&](auto& data) { comm.broadcast(data); });
    in_two_types(odd, [&](auto& data) { static_cast<void>(comm.all_gather(data[0])); });
    in_two_types(odd, [&](auto& data) { static_cast<void>(comm.gather(data)); });
    in_two_types(odd, [&](auto& data) { comm.scatter(data, data); });
    in_two_types(odd, [&](auto& data) { comm.pass_token(data[0], [](auto& /*token*/) {}); });
    std::array<float, 2> pair{};
    std::complex<float> number;
    EXPECT_REFUSED(odd ? comm.sum(pair) : comm.sum(number, number), "complex64", "float32");
  });
}

TEST(Disagreement, InTheCountIsRefusedOnAllRanks) {
  with_an_odd_rank([](const Comm& comm, bool odd) {
    // On either side of each change of method.
    for (const auto& [few, many] : {std::pair(0U, 1U), {3U, 2000U}, {8192U, 30000U}, {200U, 70000U}}) {
      for (const bool odd_has_more : {false, true}) {
        std::vector<int> values(odd == odd_has_more ? many : few, comm.rank());
        const std::string first = std::to_string(few) + " on rank";
        const std::string second = std::to_string(many) + " on rank";
        EXPECT_REFUSED(comm.broadcast(std::span(values), 1), "the count is", first, second);
        EXPECT_TRUE(values == std::vector(values.size(), comm.rank()));
        EXPECT_REFUSED(comm.sum(values), "the count is", first, second, "as many elements");
      }
    }
  });
}

TEST(Disagreement, InTheRootIsRefusedOnAllRanks) {
  with_an_odd_rank([](const Comm& comm, bool odd) {
    const int root = odd ? 1 : 0;
    std::vector<int> values(500, comm.rank());
    int value = comm.rank();
    EXPECT_REFUSED(comm.broadcast(value, root), "the root is", "1 on rank", "0 on rank");
    EXPECT_EQ(value, comm.rank());
    EXPECT_REFUSED(comm.broadcast(std::span(values), root), "the root is");
    EXPECT_REFUSED(comm.gather(value, root), "the root is");
    EXPECT_REFUSED(comm.gather(values, root), "the root is");
    EXPECT_REFUSED(comm.scatter(values, value, root), "the root is");
  });
}

TEST(Disagreement, InTheCallIsRefusedOnAllRanks) {
  with_an_odd_rank([](const Comm& comm, bool odd) {
    std::array<double, 1> value{};
    const std::vector<std::pair<std::string, std::function<void()>>> others{
        {"Comm::max", [&] { comm.max(value); }},
        {"Comm::barrier", [&] { comm.barrier(); }},
        {"Comm::sleeping_barrier", [&] { comm.sleeping_barrier(); }},
        {"Comm::broadcast", [&] { comm.broadcast(value); }},
        {"Comm::exclusive_scan", [&] { comm.exclusive_scan(value); }},
        {"Comm::all_gather", [&] { static_cast<void>(comm.all_gather(value)); }},
        {"Comm::split", [&] { static_cast<void>(comm.split(0)); }}};
    for (const auto& other : others)
      EXPECT_REFUSED(odd ? other.second() : comm.sum(value), "the call is", other.first + " on rank",
                     "Comm::sum on rank");
  });
}

TEST(Disagreement, InAShortLengthIsRefusedOnAllNodes) {
  on_ranks({2, 3, 5, 8}, [](const Comm& comm) {
    if (expected_route(0, 1) != Route::mpi || checking()) return;
    for (int odd = 0; odd < comm.size(); ++odd) {
      std::vector<double> values(comm.rank() == odd ? 900 : 3, 1.0);
      EXPECT_REFUSED(comm.sum(values), "as many elements");
      EXPECT_REFUSED(comm.max(values), "as many elements");
      EXPECT_REFUSED(comm.rank() == odd ? comm.all_gather(1.0).size() : comm.all_gather(1).size(),
                     "same type");
      EXPECT_EQ(comm.sum(comm.rank() + 1), comm.size() * (comm.size() + 1) / 2);
    }
  });
}

// Each rank has a node of its own, so that no ranks of one node differ.
TEST(Disagreement, IsRefusedBetweenNodes) {
  on_ranks({2, 3, 4, 6}, [](const Comm& all) {
    const bool last = all.rank() == all.size() - 1;
    if (expected_route(0, all.size() - 1) != Route::mpi || checking()) return;
    const Comm comm = all.split(all.rank() == 0 || last ? 0 : -1);
    if (!comm) return;
    std::vector<std::int64_t> integers{3, 4};
    std::vector<double> reals{3, 4};
    const std::string own = last ? "gave 2 of int64" : "gave 2 of float64";
    EXPECT_REFUSED(last ? comm.sum(integers) : comm.sum(reals), own, "same type");
    EXPECT_REFUSED(last ? comm.min(integers) : comm.min(reals), own);
    EXPECT_REFUSED(last ? comm.max(integers) : comm.max(reals), own);
    EXPECT_REFUSED(last ? comm.max(reals) : comm.min(reals), "same call");
    EXPECT_REFUSED(last ? comm.sum(integers) : comm.max(integers), "same call");
    in_two_types(last, [&](auto& data) { static_cast<void>(comm.all_gather(data)); });
    EXPECT_REFUSED(comm.gather(1, comm.rank()), "the root is");
    EXPECT_REFUSED(comm.scatter(reals, reals, comm.rank()), "the root is");
    for (const std::size_t count : {200U, 9000U}) {
      std::vector<std::int64_t> more_integers(count, 5);
      std::vector<double> more_reals(count, 5);
      EXPECT_REFUSED(last ? comm.sum(more_integers) : comm.sum(more_reals), "same type");
      EXPECT_EQ(more_reals.back(), 5);
    }
    // Rank 0 only sends in these.
    if (last) {
      EXPECT_REFUSED(comm.broadcast(std::span(integers)), "int64 on rank 1 but float64 on rank 0");
      EXPECT_REFUSED(comm.exclusive_scan(integers), own);
    } else {
      comm.broadcast(std::span(reals));
      comm.exclusive_scan(reals);
    }
    EXPECT_EQ(integers, (std::vector<std::int64_t>{3, 4}));
    EXPECT_EQ(comm.sum(all.rank()), all.size() - 1);
  });
}

TEST(Disagreement, InAStartedSumIsRefusedOnEveryRoute) {
  on_ranks({2, 5}, [](const Comm& comm) {
    std::vector<std::int64_t> integers(3, 7);
    std::vector<double> reals(3, 7);
    EXPECT_REFUSED((comm.rank() == 1 ? comm.start_sum(integers) : comm.start_sum(reals)).finish(),
                   "start_sum", "same type");
    EXPECT_REFUSED(comm.start_sum(std::span(reals).first(comm.rank() == 1 ? 1 : 3)).finish(),
                   "as many elements");
    EXPECT_EQ(integers[2], 7);
    EXPECT_EQ(reals[2], 7);
  });
}

TEST(Disagreement, BetweenTheEndsOfATransferOnANodeIsRefusedAtBoth) {
  on_ranks({2}, [](const Comm& comm) {
    if (!on_one_node(comm)) return;
    const ProcessGrid line(comm, {.ranks = {2}});
    in_two_types(comm.rank() == 1, [&](auto& data) { comm.transfer(0, 1, data); });
    in_two_types(comm.rank() == 1, [&](auto& data) { line.shift(0, 1, data); });
    int value = comm.rank();
    EXPECT_REFUSED(comm.rank() == 0 ? comm.transfer(0, 1, value) : static_cast<void>(line.shift(0, 1, value)),
                   "Comm::transfer on rank 0", "ProcessGrid::shift on rank 1");
    EXPECT_EQ(value, comm.rank());
  });
}

TEST(Disagreement, InATransferIsRefusedAtTheReceiverOnEveryRoute) {
  on_ranks({2}, [](const Comm& comm) {
    if (on_one_node(comm)) return;
    for (const std::size_t count : {1U, 128U, 129U, 50000U}) {
      std::vector<double> reals(count, 2.5);
      std::vector<std::int64_t> integers(count, 7);
      std::vector<double> other(count > 128 ? 128 : 129, 9);
      for (int round = 0; round < 2 && comm.rank() == 0; ++round) comm.transfer(0, 1, reals);
      if (comm.rank() == 0) continue;
      EXPECT_REFUSED(comm.transfer(0, 1, integers), "float64 on rank 0 but int64 on rank 1");
      EXPECT_REFUSED(comm.transfer(0, 1, other), "sent " + std::to_string(8 * count) + " bytes");
      EXPECT_EQ(std::pair(integers[0], other[0]), (std::pair<std::int64_t, double>(7, 9)));
    }
    int value = 5 + comm.rank();
    comm.transfer(0, 1, value);
    EXPECT_EQ(value, 5);
  });
}

// Through MPI a short transfer does not wait for its receiver, so its message can be under way during any
// call.
TEST(Messages, OfATransferAreNeverTakenByAnotherCall) {
  on_ranks({2}, [](const Comm& comm) {
    if (on_one_node(comm)) return;
    const ProcessGrid ring(comm, {.ranks = {2}, .periodic = true});
    const int rank = comm.rank();
    int transferred = rank == 1 ? 111 : 0;
    if (rank == 1) comm.transfer(1, 0, transferred);

    EXPECT_EQ(comm.gather(std::vector{221 + rank}).values,
              rank == 0 ? (std::vector{221, 222}) : std::vector<int>());
    int value = 0;
    comm.scatter(std::vector{331, 332}, value, 1);
    EXPECT_EQ(value, 331 + rank);
    ring.shift(0, 1, value);
    EXPECT_EQ(value, 332 - rank);
    EXPECT_EQ(comm.pass_token(440, [](int& token) { ++token; }), 442 - rank);

    if (rank == 0) comm.transfer(1, 0, transferred);
    EXPECT_EQ(transferred, 111);
  });
}

}  // namespace
}  // namespace haloport::test
