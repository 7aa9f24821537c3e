#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <cmath>
#include <numeric>

namespace haloport::test {
namespace {

using Reals = std::vector<double>;

Grid line_of(const Comm& comm, std::int64_t cells, bool periodic = true) {
  return {comm, {.cells = {cells}, .periodic = periodic}};
}

template <class T>
std::vector<T> on_first(const Comm& comm, std::initializer_list<T> values) {
  return comm.rank() == 0 ? std::vector<T>(values) : std::vector<T>();
}

std::int64_t buffer_bytes(const Particles& particles) {
  const std::string text = particles.describe();
  return std::stoll(text.substr(text.rfind("have ") + 5));
}

TEST(Particles, RoundingTakesNoneOutOfItsCells) {
  on_ranks({1, 3}, [](const Comm& comm) {
    const Grid grid = line_of(comm, 9);
    Particles unit(grid, {.high = 1});
    std::vector x = on_first(grid.comm(), {-1e-9F, 1.0F, -1e30F});
    unit.migrate(x);
    EXPECT_EQ(comm.sum(std::ssize(x)), 3);
    for (const float each : x)
      EXPECT_TRUE(each >= 0 && each < 1 && grid.owned().contains({unit.cell(0, each)})) << each;

    Particles shorter(grid, {.high = 0.9});
    Reals y = on_first(grid.comm(), {0.8999999999999999});
    shorter.migrate(y);
    EXPECT_EQ(shorter.cell(0, 0.8999999999999999), 8);
    EXPECT_EQ(y, grid.owned().contains({8}) ? Reals{0.8999999999999999} : Reals());
  });
}

TEST(Particles, GoAnyDistanceAndHaveImagesBeyondAPeriod) {
  on_ranks({4}, [](const Comm& comm) {
    Particles particles(line_of(comm, 4));
    Reals x = on_first(particles.comm(), {2.5, 50.25});
    particles.migrate(x);
    EXPECT_EQ(x, (particles.comm().rank() == 2 ? Reals{2.5, 2.25} : Reals()));
  });
  on_ranks({1}, [](const Comm& comm) {
    Particles particles(line_of(comm, 1), {.reach = 1.5});
    Reals x{0.25};
    for (int turn = 0; turn < 2; ++turn) particles.find_ghosts(x);
    EXPECT_EQ(x, (Reals{0.25, -0.75, 1.25, 2.25}));
    particles.migrate(x);
    EXPECT_EQ(x, Reals{0.25});
  });
}

TEST(Particles, AnErrorReachesAllRanksAndChangesNoArray) {
  on_ranks({1, 2, 5}, [](const Comm& world) {
    Particles particles(line_of(world, 10, false), {.reach = 1, .name = "ions"});
    const Comm& comm = particles.comm();
    const bool last = comm.rank() == comm.size() - 1;
    for (const double stray : {std::nan(""), 10.5}) {
      Reals x{0.5, last ? stray : 9.5};
      std::vector id{1, 2};
      EXPECT_REFUSED(particles.migrate(x, id), "ions", "particle 1 is at",
                     std::isnan(stray) ? "nan" : "10.5");
      EXPECT_TRUE(x.size() == 2 && x[0] == 0.5 && id == (std::vector{1, 2}));
    }
    Reals x{0.5, 10};
    std::vector<int> id(last ? 1 : 2);
    EXPECT_REFUSED(particles.migrate(x, id), "array 1 has 1 entry, but array 0 has 2");
    EXPECT_REFUSED(particles.migrate(x, x), "given twice");
    EXPECT_REFUSED(particles.migrate(id), "each position is int32");
    EXPECT_REFUSED(particles.exchange(x), "call Particles::find_ghosts first");
    if (comm.size() > 1) {
      std::vector<float> other(2);
      id.resize(2);
      EXPECT_REFUSED(last ? particles.migrate(x, other) : particles.migrate(x, id), "float32", "int32");
      EXPECT_REFUSED(particles.find_ghosts(x), "outside this rank's cells");
    }
    particles.migrate(x);
    particles.find_ghosts(x);
    EXPECT_REFUSED(particles.balanced_cuts(x), "call Particles::drop_ghosts first");
    if (last) x.push_back(3);
    EXPECT_REFUSED(particles.migrate(x), "call Particles::drop_ghosts before");
    if (last) x.pop_back();
    particles.drop_ghosts(x);
    x.push_back(3);
    particles.migrate(x);
    EXPECT_EQ(comm.exact_sum(x), 13.5 * comm.size());
  });
}

TEST(Particles, RefuseArraysWithTheGhostsOfOthers) {
  on_ranks({1, 3}, [](const Comm& world) {
    const Grid grid = line_of(world, 3 * world.size());
    const double low = 3 * grid.comm().rank();
    Particles old(grid, {.reach = 0.5});
    Particles used(grid);
    Reals x{low + 0.125, low + 1.5, low + 2.75};
    used.migrate(x);
    old.find_ghosts(x);
    EXPECT_REFUSED(used.migrate(x), "end with ghosts that other Particles have found");
    for (int step = 0; step < 16; ++step) {
      for (double& each : x) each += 0.125;
      old.exchange_positions(x);
    }
    Reals other_species{low, low + 1, low + 2, low + 0.5, low + 0.75};
    Particles(grid).migrate(other_species);
    old = Particles(grid, {.reach = 0.5});
    Reals copy = x;
    EXPECT_REFUSED(old.migrate(copy), "call Particles::drop_ghosts on those first");
    EXPECT_REFUSED(old.field(x), "other Particles");
    EXPECT_REFUSED(Particles(world).migrate_to(std::vector(5, 0), x), "other Particles");
    x.resize(3);
    old.migrate(x);
    EXPECT_EQ(world.sum(std::ssize(x)), 3 * world.size());
  });
}

TEST(Particles, TakeArraysThatOnlyOneRankCouldMistakeForGhosts) {
  on_ranks({2}, [](const Comm& comm) {
    const Grid grid = line_of(comm, 4, false);
    Reals x{comm.rank() + 1.5};
    Particles(grid, {.reach = 1}).find_ghosts(x);
    Reals restarted = on_first(comm, {1.5, 2.5});
    Particles(grid).migrate(restarted);
    EXPECT_EQ(restarted, Reals{comm.rank() + 1.5});
  });
}

TEST(Particles, RefuseASpecThatMakesNoSense) {
  on_ranks({2}, [](const Comm& comm) {
    const Grid grid = line_of(comm, 4);
    EXPECT_REFUSED((Particles(grid, {.low = 1, .high = 1})), "goes from 1 to 1");
    EXPECT_REFUSED((Particles(grid, {.high = {1.0, 2.0}})), "high has 2 entries for 1 axis");
    EXPECT_REFUSED((Particles(grid, {.reach = -1})), "give 0 or more");
    EXPECT_REFUSED((Particles(grid, {.reach = 1e9})), "give a shorter one");
    EXPECT_REFUSED((Particles(grid, {.reach = comm.rank()})), "the same ParticleSpec");
    EXPECT_REFUSED((Particles(comm, {.reach = 1})), "on a Grid");
    Reals x;
    EXPECT_REFUSED(Particles(grid).find_ghosts(x), "have no reach");
  });
}

TEST(Particles, StraysAreHandedToTheCaller) {
  on_ranks({1, 3}, [](const Comm& world) {
    Particles particles(line_of(world, 6, false), {.strays = Strays::remove});
    const int rank = particles.comm().rank();
    Reals x{-1.0 - rank, 5.5, HUGE_VAL, 0};
    std::vector id{10 * rank, 1, 10 * rank + 2, 3};
    particles.migrate(x, id);
    EXPECT_EQ(world.exact_sum(x), 5.5 * world.size());
    particles.copy_removed(x, id);
    EXPECT_EQ(x, (Reals{-1.0 - rank, HUGE_VAL}));
    EXPECT_EQ(id, (std::vector{10 * rank, 10 * rank + 2}));
    EXPECT_REFUSED(particles.copy_removed(x), "the types of the last migration");
  });
}

TEST(Particles, GoToTheRanksThatTheCallerNames) {
  on_ranks({1, 3, 8}, [](const Comm& comm) {
    Particles particles(comm);
    const int ranks = comm.size();
    std::vector<int> id(static_cast<std::size_t>(3 * ranks));
    std::iota(id.begin(), id.end(), 3 * ranks * comm.rank());
    for (const int step : {0, 1, 1, 5}) {
      std::vector<std::uint8_t> to(id.size());
      std::ranges::transform(id, to.begin(), [&](int each) {
        return static_cast<std::uint8_t>((step == 0 ? each / (3 * ranks) + 1 : each * step) % ranks);
      });
      particles.migrate_to(to, id);
      for (const int each : id)
        EXPECT_EQ((step == 0 ? each / (3 * ranks) + 1 : each * step) % ranks, comm.rank());
      EXPECT_EQ(comm.sum(std::accumulate(id.begin(), id.end(), 0)),
                3 * ranks * ranks * (3 * ranks * ranks - 1) / 2);
    }
    EXPECT_REFUSED(particles.migrate_to(std::vector<int>(id.size(), ranks), id), "is for rank");
    EXPECT_REFUSED(particles.migrate_to(std::vector<int>(id.size(), no_rank), id), "Strays::remove");
    Reals x(id.size());
    EXPECT_REFUSED(particles.migrate(x), "no Grid");
  });
}

TEST(Particles, BuffersGrowForACrowdAndShrinkAgain) {
  on_ranks({2, 5}, [](const Comm& world) {
    Particles particles(line_of(world, world.size()), {.reach = 1});
    const Comm& comm = particles.comm();
    Reals x(60000, 0.5);
    std::vector<int> home(x.size(), comm.rank());
    particles.migrate(x, home);
    EXPECT_EQ(std::ssize(x), comm.rank() == 0 ? 60000 * comm.size() : 0);
    particles.find_ghosts(x, home);
    Reals ones(x.size(), 1);
    particles.accumulate(ones);
    EXPECT_EQ(std::count(ones.begin(), ones.end(), 3), particles.owned_count());
    std::ranges::transform(home, x.begin(), [](int rank) { return rank + 0.5; });
    particles.migrate(x, home);
    EXPECT_EQ(home, std::vector<int>(60000, comm.rank()));
    const std::int64_t grown = buffer_bytes(particles);
    for (int turn = 0; turn < 18; ++turn) particles.migrate(x, home);
    EXPECT_GT(grown, 700000);
    EXPECT_LT(buffer_bytes(particles), 100000);
  });
}

TEST(Particles, GhostsTakeArraysFarWiderThanThoseThatFoundThem) {
  on_ranks({2, 3}, [](const Comm& world) {
    Particles particles(line_of(world, world.size()), {.reach = 1});
    const int rank = particles.comm().rank();
    Reals x(3000);
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = rank + static_cast<double>(i) / 4096;
    particles.find_ghosts(x);
    std::vector<std::array<double, 40>> wide(x.size());
    for (std::size_t i = 0; i < 3000; ++i) wide[i].fill(x[i]);
    PendingGhosts pending = particles.start_exchange(wide);
    std::fill_n(wide.begin(), 3000, std::array<double, 40>());
    pending.finish();
    particles.accumulate(wide);
    for (std::size_t i = 0; i < 3000; ++i) ASSERT_EQ(wide[i][i % 40], 2 * x[i]);
  });
}

TEST(Particles, ASteadyStateAllocatesNothing) {
  on_ranks({1, 2, 5}, [](const Comm& world) {
    Particles particles(line_of(world, world.size()), {.reach = 0.25});
    Reals x(4096);
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = particles.comm().rank() + static_cast<double>(i) / 4096;
    const auto allocations_in = [&](const auto& step) {
      for (int turn = 0; turn < 3; ++turn) step();
      const long before = allocations();
      for (int turn = 0; turn < 10; ++turn) step();
      return allocations() - before;
    };
    const auto migrate = [&] {
      for (double& each : x) each += 0.125;
      particles.migrate(x);
    };
    EXPECT_EQ(allocations_in(migrate), 0);
    particles.find_ghosts(x);
    Reals force(x.size());
    const auto follow = [&] {
      particles.exchange_positions(x);
      particles.start_accumulate(force).finish();
    };
    EXPECT_EQ(allocations_in(follow), 0);
  });
}

TEST(Particles, ACallOnTheGhostsMustBeFinishedAndAgreedOn) {
  on_ranks({2}, [](const Comm& world) {
    Particles particles(line_of(world, 2), {.reach = 1});
    Reals x{particles.comm().rank() + 0.5};
    particles.find_ghosts(x);
    {
      const PendingGhosts dropped = particles.start_exchange(x);
      EXPECT_REFUSED(particles.migrate(x), "still in flight");
    }
    EXPECT_REFUSED(particles.exchange(x), "never finished");
    particles.start_exchange(x).cancel();
    particles.exchange_positions(x);
    EXPECT_EQ(x, (Reals{x[0], x[0] - 1, x[0] + 1}));
    std::vector<std::int64_t> other(3);
    EXPECT_REFUSED(world.rank() == 0 ? particles.exchange(x) : particles.exchange(other),
                   "differ in a call on the ghosts");
  });
}

TEST(Particles, BalancedCutsShareThemEvenly) {
  on_ranks({1, 4}, [](const Comm& world) {
    const Grid grid = line_of(world, 1000);
    Reals x(400);
    for (std::size_t i = 0; i < x.size(); ++i)
      x[i] = 1000 * std::pow((static_cast<double>(i) + 0.25 * world.rank()) / 400, 2);
    Particles balanced(Grid(grid.processes(), {.cells = {1000}, .cuts = Particles(grid).balanced_cuts(x)}));
    balanced.migrate(x);
    EXPECT_NEAR(static_cast<double>(x.size()), 400, 4);
  });
}

}  // namespace
}  // namespace haloport::test
