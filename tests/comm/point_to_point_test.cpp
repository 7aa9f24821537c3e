#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <chrono>
#include <numeric>
#include <thread>

namespace haloport::test {
namespace {

std::vector<int> counting_from(int first, std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Transfer, BetweenEveryTwoRanks) {
  on_ranks({1, 2, 5}, [](const Comm& comm) {
    for (int pair = 0; pair < comm.size() * comm.size(); ++pair) {
      const int from = pair / comm.size();
      const int to = pair % comm.size();
      for (const std::size_t count : {0U, 3U, 8192U, 50000U}) {
        std::vector<int> in_place = counting_from(comm.rank(), count);
        std::vector<int> out = counting_from(-1, count);
        comm.transfer(from, to, in_place, out);
        comm.transfer(from, to, in_place);
        EXPECT_TRUE(out == counting_from(comm.rank() == to ? from : -1, count));
        EXPECT_TRUE(in_place == counting_from(comm.rank() == to ? from : comm.rank(), count));
      }
    }
  });
}

TEST(Transfer, RefusesBadRanksAndLengths) {
  on_ranks({2}, [](const Comm& comm) {
    std::vector<int> values = counting_from(10 * comm.rank(), comm.rank() == 0 ? 5 : 3);
    EXPECT_REFUSED(comm.transfer(0, 2, values), "the receiver 2");
    EXPECT_REFUSED(comm.transfer(0, 1, std::vector<int>(9), values), "9 elements");
    if (comm.rank() == 0) comm.transfer(0, 1, values);
    if (comm.rank() == 1) {
      EXPECT_REFUSED(comm.transfer(0, 1, values), "rank 0 sent 20 bytes", "expected 12");
    }
    comm.transfer(1, 0, values[2]);
    EXPECT_EQ(values[2], 12);
  });
}

TEST(Shift, SendsOneLengthAndReceivesAnother) {
  on_ranks({1, 2, 3, 5}, [](const Comm& comm) {
    for (const bool periodic : {true, false}) {
      const ProcessGrid line(comm, {.ranks = {0}, .periodic = periodic});
      const int from = line.neighbour(0, -1);
      for (const std::size_t unit : {1U, 8192U, 30001U}) {
        const auto data_of = [&](int rank) {
          return counting_from(rank, unit * static_cast<std::size_t>((rank + 1) % 3));
        };
        const std::vector<int> mine = data_of(comm.rank());
        std::vector<int> out(data_of(from).size());
        line.shift(0, 1, mine, out);
        EXPECT_TRUE(out == data_of(from));
        EXPECT_TRUE(line.shifted(0, 1, mine) == data_of(from));

        std::vector<int> both = mine;
        both.resize(2 * unit);
        line.shift(0, 1, std::span(both).first(mine.size()), std::span(both).first(out.size()));
        EXPECT_TRUE(std::ranges::equal(std::span(both).first(out.size()), out));
      }
      std::vector<int> too_short(2);
      if (!periodic) continue;
      EXPECT_REFUSED(line.shift(0, 1, std::vector<int>(3), too_short), "sent 12 bytes", "expected 8");
    }
  });
}

TEST(Shift, MovesDataUpAnAxisByAnyDistance) {
  on_ranks({1, 2, 4, 6, 8}, [](const Comm& comm) {
    for (const bool periodic : {true, false}) {
      const ProcessGrid processes(comm, {.ranks = {comm.size() > 4 ? 2 : 1, 0}, .periodic = periodic});
      const auto n = static_cast<int>(processes.ranks()[1]);
      const int row = comm.rank() / n;
      for (const int distance : {0, 1, -1, 2, -3, 9}) {
        const int source = comm.rank() % n - distance;
        const bool arrives = periodic || (source >= 0 && source < n);
        const int from = row * n + (source % n + n) % n;
        for (const std::size_t count : {1U, 8192U, 30000U}) {
          std::vector<int> mine = counting_from(comm.rank(), count);
          std::vector<int> out = counting_from(-1, count);
          EXPECT_EQ(processes.shift(1, distance, mine, out), arrives);
          processes.shift(1, distance, mine);
          EXPECT_TRUE(out == counting_from(arrives ? from : -1, count));
          EXPECT_TRUE(mine == counting_from(arrives ? from : comm.rank(), count));
        }
      }
      int value = 0;
      EXPECT_REFUSED(processes.shift(2, 1, value), "no axis 2");
    }
  });
}

TEST(Token, GoesOnceRoundTheRing) {
  on_any_ranks([](const Comm& comm) {
    const long received =
        comm.pass_token(9L + comm.rank(), [&](long& token) { token = 10 * token + comm.rank(); });
    long expected = 9;
    for (int rank = 0; rank < (comm.rank() > 0 ? comm.rank() : comm.size()); ++rank)
      expected = 10 * expected + rank;
    EXPECT_EQ(received, expected);
  });
}

TEST(Token, TurnsComeInOrderAndSurviveAnException) {
  on_ranks({1, 3, 8}, [](const Comm& comm) {
    std::vector<long> times;
    const auto work = [&] {
      times.push_back(std::chrono::steady_clock::now().time_since_epoch().count());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      times.push_back(std::chrono::steady_clock::now().time_since_epoch().count());
      if (comm.rank() == 1) throw std::logic_error("mine alone");
    };
    if (comm.rank() == 1) {
      EXPECT_THROW(comm.in_turn(work), std::logic_error);
    } else {
      comm.in_turn(work);
    }
    const std::vector<long> all = comm.all_gather(times).values;
    EXPECT_EQ(std::ssize(all), 2 * comm.size());
    EXPECT_TRUE(std::ranges::is_sorted(all));
  });
}

TEST(WallTime, CountsSeconds) {
  const auto start = std::chrono::steady_clock::now();
  const double before = wall_time();
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const double passed = wall_time() - before;
  EXPECT_GE(passed, 0.002);
  EXPECT_LE(passed, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

}  // namespace
}  // namespace haloport::test
