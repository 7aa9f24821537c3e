// Random clouds against brute force. Every rank follows all ranks' particles. Lengths are whole numbers of
// ticks, so the reference is exact, also for the many particles that lie on an edge.
#include "support/random.hpp"
#include "support/ranks.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>

namespace haloport::test {
namespace {

constexpr double tick = 1.0 / 16;
using Ticks = std::array<std::int64_t, 3>;

struct Grain {
  friend bool operator==(const Grain&, const Grain&) = default;

  std::int64_t id = 0;
  Ticks at{};
};
using Grains = std::vector<Grain>;

class Cloud {
 public:
  Cloud(const Comm& comm, Random& random) : held(static_cast<std::size_t>(comm.size())) {
    GridSpec options;
    for (std::size_t axis = 0, axes = random.pick({1U, 2U, 3U, 3U}); axis < axes; ++axis) {
      options.cells.push_back(random.between(axis == 0 ? 8 : 1, 12));
      options.periodic.push_back(!random.one_in(3));
      low_[axis] = random.between(-40, 40);
      cell_[axis] = random.pick({1, 2, 4});
      period_[axis] = cell_[axis] * options.cells[static_cast<int>(axis)];
      reach_[axis] = random.one_in(8) ? period_[axis] + 3 : random.between(0, 5);
      spec.low.push_back(tick * static_cast<double>(low_[axis]));
      spec.high.push_back(tick * static_cast<double>(low_[axis] + period_[axis]));
      spec.reach.push_back(tick * static_cast<double>(reach_[axis]));
    }
    grid = Grid(comm, options);
    std::int64_t id = 0;
    for (Grains& grains : held) {
      grains.resize(random.pick({0U, 3U, 70U, 400U}));
      for (Grain& grain : grains) grain = {++id, low_};
    }
  }

  // Each particle goes up to `most` ticks along each axis, but not through a wall.
  void move(Random& random, std::int64_t most) {
    for (Grains& grains : held) {
      for (Grain& grain : grains) {
        for (int axis = 0; axis < grid.axes(); ++axis) {
          const auto a = static_cast<std::size_t>(axis);
          grain.at[a] += random.between(-most, most);
          if (!grid.periodic()[axis]) grain.at[a] = std::clamp(grain.at[a], low_[a], low_[a] + period_[a]);
        }
      }
    }
  }

  // In the order that the manual states.
  void migrate() {
    std::vector<Grains> arriving(held.size());
    std::vector<std::vector<std::size_t>> holes(held.size());
    for (std::size_t rank = 0; rank < held.size(); ++rank) {
      for (std::size_t place = 0; place < held[rank].size(); ++place) {
        const auto owner = static_cast<std::size_t>(wrap_and_find_owner(held[rank][place]));
        if (owner == rank) continue;
        arriving[owner].push_back(held[rank][place]);
        holes[rank].push_back(place);
        held[rank][place].id = 0;
      }
    }
    for (std::size_t rank = 0; rank < held.size(); ++rank) {
      Grains& grains = held[rank];
      const std::size_t length = grains.size() + arriving[rank].size() - holes[rank].size();
      std::copy_if(grains.begin() + static_cast<std::ptrdiff_t>(std::min(length, grains.size())),
                   grains.end(), std::back_inserter(arriving[rank]),
                   [](const Grain& grain) { return grain.id != 0; });
      grains.resize(length);
      auto next = arriving[rank].begin();
      for (Grain& grain : grains) grain = grain.id == 0 ? *next++ : grain;
    }
  }

  [[nodiscard]] Grains ghosts_of(int rank) const {
    Grains ghosts;
    const Box box = grid.owned(rank);
    Box periods;
    for (int axis = 0; axis < grid.axes(); ++axis) {
      const auto a = static_cast<std::size_t>(axis);
      const std::int64_t most = grid.periodic()[axis] ? 1 + reach_[a] / period_[a] : 0;
      periods.start.push_back(-most);
      periods.stop.push_back(most + 1);
    }
    for (int owner = 0; owner < std::ssize(held); ++owner) {
      for (const Index& shift : periods) {
        if (owner == rank && shift == Index::filled(grid.axes(), 0)) continue;
        for (Grain image : held[static_cast<std::size_t>(owner)]) {
          bool is_near = true;
          for (int axis = 0; axis < grid.axes(); ++axis) {
            const auto a = static_cast<std::size_t>(axis);
            const std::int64_t from_low = (image.at[a] += shift[axis] * period_[a]) - low_[a];
            const std::int64_t at = grid.periodic()[axis] ? from_low : std::min(from_low, period_[a] - 1);
            const bool in_box = at >= box.start[axis] * cell_[a] && at < box.stop[axis] * cell_[a];
            is_near &= in_box || (from_low >= box.start[axis] * cell_[a] - reach_[a] &&
                                  from_low < box.stop[axis] * cell_[a] + reach_[a]);
          }
          if (is_near) ghosts.push_back(image);
        }
      }
    }
    return ghosts;
  }

  Grid grid;
  ParticleSpec spec;
  std::vector<Grains> held;  // by rank

 private:
  int wrap_and_find_owner(Grain& grain) const {
    Index cell;
    for (int axis = 0; axis < grid.axes(); ++axis) {
      const auto a = static_cast<std::size_t>(axis);
      if (grid.periodic()[axis])
        grain.at[a] = low_[a] + ((grain.at[a] - low_[a]) % period_[a] + period_[a]) % period_[a];
      cell.push_back(std::min(grain.at[a] - low_[a], period_[a] - 1) / cell_[a]);
    }
    return grid.owner(cell);
  }

  Ticks low_{};
  Ticks cell_{};
  Ticks period_{};
  Ticks reach_{};
};

// The caller's arrays, with the positions in both forms. The ids travel as records of an odd size too.
template <class T>
struct GrainArrays {
  using Label = std::array<std::uint8_t, 5>;

  static Label label_of(std::int64_t number) {
    return {static_cast<std::uint8_t>(number), 1, 2, 3, static_cast<std::uint8_t>(number >> 8)};
  }

  void write(const Grains& grains) {
    points.resize(std::max(points.size(), grains.size()));
    for (std::vector<T>& list : axes) list.resize(points.size());
    ids.resize(points.size());
    labels.resize(points.size());
    for (std::size_t i = 0; i < grains.size(); ++i) {
      labels[i] = label_of(ids[i] = grains[i].id);
      for (std::size_t axis = 0; axis < 3; ++axis)
        points[i][axis] = axes[axis][i] = static_cast<T>(tick * static_cast<double>(grains[i].at[axis]));
    }
  }

  [[nodiscard]] Grains read(bool by_axis) const {
    Grains grains(ids.size());
    for (std::size_t i = 0; i < grains.size(); ++i) {
      grains[i].id = labels.at(i) == label_of(ids[i]) ? ids[i] : -1;
      for (std::size_t axis = 0; axis < 3; ++axis)
        grains[i].at[axis] =
            static_cast<std::int64_t>((by_axis ? axes[axis].at(i) : points.at(i)[axis]) / tick);
    }
    return grains;
  }

  template <class Use>
  void with_positions(bool by_axis, const Use& use) {
    auto tied = std::tie(axes[0], axes[1], axes[2]);
    by_axis ? use(tied) : use(points);
    points.resize(ids.size());
    for (std::vector<T>& list : axes) list.resize(ids.size());
  }

  std::vector<std::array<T, 3>> points;
  std::array<std::vector<T>, 3> axes;
  std::vector<std::int64_t> ids;
  std::vector<Label> labels;
};

// Each ghost adds its rank's number and 1.
void expect_sums(Particles& particles, const Cloud& cloud, bool split) {
  const int rank = cloud.grid.comm().rank();
  const Grains& owned = cloud.held[static_cast<std::size_t>(rank)];
  std::vector<std::array<double, 2>> sums(owned.size() + static_cast<std::size_t>(particles.ghost_count()),
                                          {1.0 * rank, 1});
  auto wanted = sums;
  std::map<std::int64_t, std::array<double, 2>> by_id;
  for (int other = 0; other < std::ssize(cloud.held); ++other) {
    for (const Grain& ghost : cloud.ghosts_of(other))
      by_id[ghost.id] = {by_id[ghost.id][0] + other, by_id[ghost.id][1] + 1};
  }
  for (std::size_t i = 0; i < owned.size(); ++i)
    wanted[i] = {rank + by_id[owned[i].id][0], 1 + by_id[owned[i].id][1]};
  split ? particles.start_accumulate(sums).finish() : particles.accumulate(sums);
  EXPECT_TRUE(std::equal(sums.begin(), sums.begin() + std::ssize(owned), wanted.begin()));
}

template <class T>
void try_cloud(const Comm& comm, std::uint64_t seed) {
  Random random(seed);
  Cloud cloud(comm, random);
  const Grains& owned = cloud.held[static_cast<std::size_t>(cloud.grid.comm().rank())];
  const bool by_axis = cloud.grid.axes() == 3 && random.one_in(2);
  Particles particles(cloud.grid, cloud.spec);
  GrainArrays<T> arrays;
  for (const int most : {200, 1, 4}) {
    cloud.move(random, most);
    arrays.write(owned);
    arrays.with_positions(by_axis, [&](auto& x) { particles.migrate(x, arrays.labels, arrays.ids); });
    cloud.migrate();
    EXPECT_TRUE(arrays.read(by_axis) == owned);

    Grains all = owned;
    std::ranges::copy(cloud.ghosts_of(cloud.grid.comm().rank()), std::back_inserter(all));
    arrays.with_positions(by_axis, [&](auto& x) { particles.find_ghosts(x, arrays.ids, arrays.labels); });
    EXPECT_TRUE(arrays.read(by_axis) == all) << arrays.ids.size() << " for " << all.size();

    Grains stale = all;
    std::fill(stale.begin() + std::ssize(owned), stale.end(), Grain());
    arrays.write(stale);
    const bool split = random.one_in(2);
    arrays.with_positions(by_axis, [&](auto& x) {
      split ? particles.start_exchange_positions(x).finish() : particles.exchange_positions(x);
    });
    split ? particles.start_exchange(arrays.labels, arrays.ids).finish()
          : particles.exchange(arrays.labels, arrays.ids);
    EXPECT_TRUE(arrays.read(by_axis) == all);
    if (most == 4) expect_sums(particles, cloud, split);
  }
}

TEST(Particles, RandomCloudsMatchBruteForce) {
  const char* const seeds = std::getenv("TEST_SEEDS");
  on_ranks({1, 2, 5, 8}, [&](const Comm& comm) {
    for (std::uint64_t turn = 0; turn < (seeds != nullptr ? std::stoul(seeds) : 4); ++turn) {
      const std::uint64_t seed = 10 * turn + static_cast<std::uint64_t>(comm.size());
      SCOPED_TRACE(seed);
      turn % 2 == 0 ? try_cloud<double>(comm, seed) : try_cloud<float>(comm, seed);
    }
  });
}

}  // namespace
}  // namespace haloport::test
