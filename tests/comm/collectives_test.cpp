#include "support/expect_error.hpp"
#include "support/random.hpp"
#include "support/ranks.hpp"
#include "support/sum_reference.hpp"

#include <bit>
#include <chrono>
#include <complex>
#include <thread>

namespace haloport::test {
namespace {

// Real values are small whole numbers, whose sums are exact in any order.
template <class T>
std::vector<T> share_of(int rank, std::size_t count) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint64_t bits = mix(i * 16 + static_cast<std::size_t>(rank));
    if constexpr (std::is_integral_v<T>) {
      values[i] = static_cast<T>(bits);
    } else if constexpr (detail::is_complex<T>) {
      values[i] = {static_cast<float>(bits % 999), -static_cast<float>(bits % 77)};
    } else {
      values[i] = static_cast<T>(bits % 999) - 400;
    }
  }
  return values;
}

template <class T, class Combine>
std::vector<T> folded(int ranks, std::size_t count, const Combine& combine) {
  std::vector<T> total = ranks > 0 ? share_of<T>(0, count) : std::vector<T>(count);
  for (int rank = 1; rank < ranks; ++rank) {
    const std::vector<T> share = share_of<T>(rank, count);
    for (std::size_t i = 0; i < count; ++i) total[i] = combine(total[i], share[i]);
  }
  return total;
}

template <class T>
T wrapping_sum(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    const std::uint64_t sum = static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b);
    return static_cast<T>(sum);
  } else {
    return a + b;
  }
}

template <class T>
void expect_reductions(const Comm& comm, std::size_t count) {
  const std::vector<T> mine = share_of<T>(comm.rank(), count);
  const auto expect = [&](const std::vector<T>& expected, const auto& call) {
    std::vector<T> out(count);
    std::vector<T> in_place = mine;
    call(mine, out);
    call(in_place);
    EXPECT_TRUE(out == expected && in_place == expected) << count << " of " << to_string(element_type<T>);
  };
  const std::vector<T> total = folded<T>(comm.size(), count, wrapping_sum<T>);
  expect(total, [&](auto&... data) { comm.sum(data...); });
  expect(total, [&](auto&... data) { comm.start_sum(data...).finish(); });
  expect(folded<T>(comm.rank(), count, wrapping_sum<T>),
         [&](auto&... data) { comm.exclusive_scan(data...); });
  if constexpr (Real<T>) {
    expect(folded<T>(comm.size(), count, [](T a, T b) { return std::min(a, b); }),
           [&](auto&... data) { comm.min(data...); });
    expect(folded<T>(comm.size(), count, [](T a, T b) { return std::max(a, b); }),
           [&](auto&... data) { comm.max(data...); });
  }
}

TEST(Collectives, ReduceRangesOfEveryLength) {
  on_any_ranks([](const Comm& comm) {
    for (const std::size_t count : {0U, 1U, 7U, 1025U, 4096U, 8192U, 30001U})
      expect_reductions<double>(comm, count);
  });
}

TEST(Collectives, ReduceEveryKindOfNumber) {
  on_ranks({1, 2, 5, 8}, [](const Comm& comm) {
    [&]<class... T>(T...) { (expect_reductions<T>(comm, 333), ...); }(
        std::int8_t{}, std::uint16_t{}, 0, 0U, 0LL, 0UL, 0.0F, 0.0L, std::complex<float>{},
        std::complex<double>{});
  });
}

TEST(Collectives, ReduceOneValue) {
  on_any_ranks([](const Comm& comm) {
    const int n = comm.size();
    const int rank = comm.rank();
    EXPECT_EQ(comm.sum(rank + 1), n * (n + 1) / 2);
    EXPECT_EQ(comm.sum(std::complex(1.0, 2.0 * rank)), std::complex<double>(n, n * (n - 1)));
    EXPECT_EQ(std::pair(comm.min(5.0F - static_cast<float>(rank)), comm.max(rank)),
              std::pair(static_cast<float>(6 - n), n - 1));
    EXPECT_EQ(comm.exclusive_scan(rank + 1), rank * (rank + 1) / 2);
    EXPECT_EQ(std::pair(comm.any(rank == 2), comm.all(rank != 3)), std::pair(n > 2, n <= 3));
    std::array<bool, 3> some{false, true, rank == 0};
    std::array<bool, 3> every{};
    comm.all(some, every);
    comm.any(some);
    EXPECT_EQ(std::pair(some, every),
              std::pair(std::array{false, true, true}, std::array{false, true, n == 1}));
  });
}

TEST(Collectives, ExtremesKnowTheirLocationAndTreatNaNAndZerosAlike) {
  on_any_ranks([](const Comm& comm) {
    const int last = comm.size() - 1;
    const int rank = comm.rank();
    const int pair = rank / 2;
    const int last_pair = last / 2;
    EXPECT_EQ(comm.max(Located{pair * 1.5, rank}), (Located{last_pair * 1.5, last_pair * 2}));
    std::vector<Located<short>> ties{{7, (1LL << 40) - rank}, {static_cast<short>(-rank), rank}};
    comm.min(ties);
    EXPECT_EQ(ties,
              (std::vector<Located<short>>{{7, (1LL << 40) - last}, {static_cast<short>(-last), last}}));

    for (const int odd : {0, last}) {
      const double nan_or_rank = rank == odd ? std::nan("") : rank;
      EXPECT_TRUE(std::isnan(comm.min(nan_or_rank)) && std::isnan(comm.max(nan_or_rank)));
      EXPECT_EQ(comm.min(Located{nan_or_rank, rank}).location, odd);
      EXPECT_TRUE(same_bits(comm.min(rank == odd ? -0.0 : 0.0), -0.0));
      EXPECT_TRUE(same_bits(comm.max(rank == odd ? 0.0 : -0.0), 0.0));
    }
  });
}

TEST(Collectives, EveryRankGetsTheSameBitsWhoeverIsLate) {
  on_ranks({3, 5, 8}, [](const Comm& comm) {
    Random random(static_cast<std::uint64_t>(comm.rank()));
    std::vector<double> mine(3000);
    for (double& value : mine)
      value =
          std::ldexp(static_cast<double>(random.between(-(1LL << 52), 1LL << 52)), random.pick({0, 5, 30}));
    // A plain sum of two NaNs would show which came first.
    for (std::size_t i = 0; i < mine.size(); i += 100)
      mine[i] = std::nan(std::to_string(1 + comm.rank()).c_str());
    std::vector<std::uint64_t> digests;
    for (const int late : {0, comm.size() - 1}) {
      if (comm.rank() == late) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      std::vector<double> total(mine.size());
      comm.sum(mine, total);
      std::uint64_t& digest = digests.emplace_back();
      for (const double value : total) digest = mix(digest ^ std::bit_cast<std::uint64_t>(value));
    }
    for (const std::uint64_t digest : comm.all_gather(digests).values) EXPECT_EQ(digest, digests[0]);
  });
}

TEST(Collectives, ExactSumsDoNotDependOnTheRanks) {
  on_any_ranks([](const Comm& comm) {
    const auto dealt = [&](const auto& all) {
      std::decay_t<decltype(all)> mine;
      for (auto i = static_cast<std::size_t>(comm.rank()); i < all.size();
           i += static_cast<std::size_t>(comm.size()))
        mine.push_back(all[i]);
      return mine;
    };
    EXPECT_EQ(comm.exact_sum(dealt(std::vector{1e16, 1.0, -1e16, 1.0})), 2.0);
    EXPECT_TRUE(same_bits(comm.exact_sum(dealt(std::vector{-0.0})), -0.0));
    EXPECT_TRUE(std::isnan(comm.exact_sum(dealt(std::vector{HUGE_VAL, -HUGE_VAL}))));
    EXPECT_EQ(comm.exact_sum(std::complex(0.5F, 1.0F)),
              std::complex(0.5F, 1.0F) * static_cast<float>(comm.size()));
    Random random(3);
    for (const std::int64_t count : {0, 3, 5, 8, 50, 50, 50, 10000}) {
      const std::vector<double> a = hard_terms<double>(random, count);
      const std::vector<float> b = hard_terms<float>(random, count);
      EXPECT_TRUE(same_bits(comm.exact_sum(dealt(a)), reference_sum(a)));
      EXPECT_TRUE(same_bits(comm.exact_dot(dealt(b), dealt(b)), reference_dot(b, b)));
    }
  });
}

TEST(Collectives, SumsInFlightOverlapOtherCallsAndCanBeCancelled) {
  on_ranks({1, 2, 5}, [](const Comm& comm) {
    double first = 1;
    double second = 0;
    double input = 2;
    double dropped = 3;
    PendingSum a = comm.start_sum(first);
    PendingSum b = comm.start_sum(input, second);
    input = -1;
    comm.start_sum(dropped).cancel();
    EXPECT_EQ(comm.sum(4), 4 * comm.size());
    while (!b.test()) {
    }
    a.finish();
    EXPECT_EQ((std::vector{first, second, dropped}),
              (std::vector{1.0 * comm.size(), 2.0 * comm.size(), 3.0}));
  });
}

TEST(Collectives, ASumThatWasNeverFinishedIsRefusedAtTheNextCall) {
  on_ranks({1, 3}, [](const Comm& comm) {
    int value = comm.rank() + 1;
    static_cast<void>(comm.start_sum(value));
    EXPECT_REFUSED(comm.start_sum(value), "start_sum", "never finished", "cancel");
    static_cast<void>(comm.start_sum(value));
    EXPECT_REFUSED(comm.barrier(), "never finished");
    const auto diverge = [&] {
      const PendingSum pending = comm.start_sum(value);
      throw std::range_error("the solver diverged");
    };
    EXPECT_THROW(diverge(), std::range_error);
    comm.start_sum(value).finish();
    EXPECT_EQ(value, comm.size() * (comm.size() + 1) / 2);
  });
}

TEST(Collectives, BroadcastFromEveryRoot) {
  on_any_ranks([](const Comm& comm) {
    for (int root = 0; root < comm.size(); ++root) {
      for (const std::size_t count : {0U, 1U, 128U, 129U, 1024U, 20001U, 40000U}) {
        std::vector<std::uint64_t> values =
            share_of<std::uint64_t>(comm.rank(), comm.rank() == root ? count : 5);
        comm.broadcast(values, root);
        EXPECT_TRUE(values == share_of<std::uint64_t>(root, count));
      }
      std::string text = std::string("a\0b", 3) + std::string(static_cast<std::size_t>(comm.rank()), 'c');
      Wire wire{comm.rank(), 7};
      comm.broadcast(text, root);
      comm.broadcast(wire, root);
      EXPECT_EQ(text, std::string("a\0b", 3) + std::string(static_cast<std::size_t>(root), 'c'));
      EXPECT_EQ(wire.rank, root);
    }
  });
}

TEST(Collectives, GatherAndScatterUnequalPieces) {
  on_any_ranks([](const Comm& comm) {
    const auto piece_of = [](int rank) {
      return share_of<int>(rank, static_cast<std::size_t>((rank + 1) % 3 * 2500));
    };
    std::vector<int> all;
    std::vector<bool> odd;
    for (int rank = 0; rank < comm.size(); ++rank) {
      for (const int value : piece_of(rank)) all.push_back(value);
      odd.push_back(rank % 2 == 1);
    }
    const Gathered<int> everywhere = comm.all_gather(piece_of(comm.rank()));
    EXPECT_TRUE(everywhere.values == all);
    for (int rank = 0; rank < comm.size(); ++rank)
      EXPECT_TRUE(std::ranges::equal(everywhere.piece(rank), piece_of(rank)));
    EXPECT_EQ(comm.all_gather(comm.rank() % 2 == 1), odd);

    const int root = comm.size() / 2;
    const std::vector<int> on_root = comm.rank() == root ? all : std::vector<int>();
    EXPECT_TRUE(comm.gather(piece_of(comm.rank()), root).values == on_root);
    EXPECT_EQ(comm.gather(comm.rank() % 2 == 1, root), comm.rank() == root ? odd : std::vector<bool>());
    std::vector<int> piece(piece_of(comm.rank()).size());
    comm.scatter(on_root, piece, root);
    EXPECT_TRUE(piece == piece_of(comm.rank()));
  });
}

TEST(Collectives, NoRankLeavesABarrierBeforeTheLastHasCome) {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  on_ranks({1, 2, 5, 8}, [&](const Comm& comm) {
    for (int late = 0; late < 2 * comm.size(); ++late) {
      if (comm.rank() == late / 2) std::this_thread::sleep_for(std::chrono::milliseconds(2));
      const auto came = now();
      late % 2 == 0 ? comm.barrier() : comm.sleeping_barrier();
      const auto left = now();
      EXPECT_GE(left, comm.max(came));
    }
  });
}

TEST(Collectives, RefuseBadArguments) {
  on_ranks({1, 3}, [](const Comm& comm) {
    std::vector<double> four(4, 1.0);
    std::vector<double> five(5, 2.0);
    EXPECT_REFUSED(comm.sum(four, five), "Comm::sum", "4 elements", "other 5");
    EXPECT_REFUSED(comm.start_sum(four, five), "Comm::start_sum", "4 elements");
    EXPECT_REFUSED(comm.exclusive_scan(five, four), "Comm::exclusive_scan", "5 elements");
    EXPECT_REFUSED(comm.max(std::span(five).first(4), std::span(five).last(4)), "overlap");
    EXPECT_REFUSED(comm.broadcast(four, comm.size()), "Comm::broadcast", "root");
    EXPECT_REFUSED(comm.gather(four, -1), "Comm::gather", "root -1");
    EXPECT_REFUSED(comm.scatter(five, four), "root gives 5 elements", std::to_string(4 * comm.size()));
    EXPECT_EQ(std::pair(four, five), std::pair(std::vector(4, 1.0), std::vector(5, 2.0)));
  });
}

template <class D>
concept CanBroadcast = requires(Comm comm, D data) {
  comm.broadcast(std::forward<D>(data));
};
static_assert(CanBroadcast<std::span<int>> && CanBroadcast<int (&)[3]>);
static_assert(!CanBroadcast<int*&> && !CanBroadcast<std::vector<int>> && !CanBroadcast<const int&>);

}  // namespace
}  // namespace haloport::test
