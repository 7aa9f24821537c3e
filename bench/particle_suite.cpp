// Migrations and ghost particles, against hand-written MPI.
#include "packed_particles.hpp"
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace haloport::bench {

namespace {

class SwarmCase {
 public:
  // In each step `share` of the particles leave along x, and as many wrap round along y or z.
  SwarmCase(const Harness& harness, std::size_t count, double share)
      : harness_(&harness),
        count_(count),
        share_(share),
        grid_(harness.world(), {.cells = {comm().size(), 1, 1}, .ranks = {0, 1, 1}, .periodic = true}) {
    std::mt19937 random(static_cast<unsigned>(comm().rank()));
    const auto unit = [&] { return static_cast<double>(random()) * 0x1p-32; };
    const auto speed = [&](double size) { return random() % 2 == 0 ? size : -size; };
    swarm_ = {std::vector<Triple>(count), std::vector<Triple>(count), std::vector<std::int64_t>(count)};
    std::ranges::generate(swarm_.x, [&] { return Triple{comm().rank() + unit(), unit(), unit()}; });
    std::ranges::generate(swarm_.v, [&] { return Triple{speed(share), speed(share / 2), speed(share / 2)}; });
    std::iota(swarm_.id.begin(), swarm_.id.end(), comm().rank() * std::ssize(swarm_.id));
  }

  void race_migrations(Table& table) const {
    Swarm ours = swarm_;
    Swarm theirs = swarm_;
    Particles particles(grid_);
    PackedMigration packed(comm(), count_);
    harness_->race(table, label(),
                   {migrating(ours, [&] { particles.migrate(ours.x, ours.v, ours.id); }),
                    migrating(theirs, [&] { packed.migrate(theirs); })});
  }

  // `share` of the particles are ghosts of other ranks, and as many wrap round along each of y and z.
  void race_ghosts(Table& exchanges, Table& sums) const {
    std::vector ours = swarm_.x;
    std::vector theirs = swarm_.x;
    Particles particles(grid_, {.reach = share_ / 2});
    particles.find_ghosts(ours);
    PackedGhosts packed(comm(), share_ / 2, theirs);
    std::vector images = ours;
    std::ranges::sort(images);
    harness_->race(exchanges, label(),
                   {following(ours, images, [&] { particles.exchange_positions(ours); }),
                    following(theirs, images, [&] { packed.exchange_positions(theirs); })});
    harness_->race(sums, label(), {summing(ours, [&] { particles.accumulate(ours); }), summing(theirs, [&] {
                                     packed.accumulate(theirs);
                                   })});
  }

  [[nodiscard]] Row memory() const {
    Swarm swarm;
    swarm.x.resize(2 * count_);
    swarm.v.resize(2 * count_);
    swarm.id.resize(2 * count_);
    swarm = swarm_;
    const double before = reset_peak_bytes();
    Particles particles(grid_);
    for (int turn = 0; turn < 5; ++turn) {
      push(swarm);
      particles.migrate(swarm.x, swarm.v, swarm.id);
    }
    const double bytes = harness_->largest(peak_bytes() - before) / static_cast<double>(count_);
    return {label(), {std::max(bytes, 0.01), 3 * share_ * (2 * sizeof(Triple) + sizeof(std::int64_t)) + 8}};
  }

 private:
  [[nodiscard]] const Comm& comm() const { return harness_->world(); }
  [[nodiscard]] std::string label() const { return fmt::format("{}, {:.0f}%", count_, 100 * share_); }

  static void push(Swarm& swarm) {
    for (std::size_t i = 0; i < swarm.x.size(); ++i) {
      for (std::size_t axis = 0; axis < 3; ++axis) swarm.x[i][axis] += swarm.v[i][axis];
    }
  }

  Contender migrating(Swarm& swarm, const std::function<void()>& run) const {
    const auto verify = [this, &swarm, run] {
      push(swarm);
      run();
      const auto is_inside = [&](const Triple& x) {
        return static_cast<int>(x[0] + 1) == comm().rank() + 1 && std::min(x[1], x[2]) >= 0 &&
               std::max(x[1], x[2]) < 1;
      };
      const std::int64_t all = comm().size() * std::ssize(swarm_.id);
      return comm().sum(std::accumulate(swarm.id.begin(), swarm.id.end(), std::int64_t{0})) ==
                 all * (all - 1) / 2 &&
             std::ranges::all_of(swarm.x, is_inside);
    };
    return {run, verify, [&swarm] { push(swarm); }};
  }

  // A step writes all owned entries, and reads the ghosts.
  void touch(std::vector<Triple>& entries) const {
    for (Triple& entry : entries) entry[0] = entry[0] * share_ + 1;
  }

  Contender following(std::vector<Triple>& x, const std::vector<Triple>& images,
                      const std::function<void()>& run) const {
    const auto verify = [this, &x, &images, run] {
      std::fill(x.begin() + std::ssize(swarm_.x), x.end(), Triple());
      run();
      std::vector sorted = x;
      std::ranges::sort(sorted);
      return sorted == images;
    };
    return {run, verify, [this, &x] { touch(x); }};
  }

  Contender summing(std::vector<Triple>& force, const std::function<void()>& run) const {
    const auto verify = [this, &force, run] {
      std::ranges::fill(force, Triple{1, 1, 1});
      run();
      const double total = std::accumulate(force.begin(), force.begin() + std::ssize(swarm_.x), 0.0,
                                           [](double sum, const Triple& each) { return sum + each[2]; });
      return comm().sum(total - static_cast<double>(force.size())) == 0;
    };
    return {run, verify, [this, &force] { touch(force); }};
  }

  const Harness* harness_;
  std::size_t count_;
  double share_;
  Grid grid_;
  Swarm swarm_;
};

}  // namespace

std::vector<Table> particle_suite(const Harness& harness) {
  const bool on_node = harness.route() == BenchRoute::shared_memory;
  const auto table = [&](const std::string& call, Comparison comparison) {
    return Table{.title = "particles, " + call + " " + harness.route_text(),
                 .columns = {"Haloport", "hand-packed"},
                 .comparisons = {comparison}};
  };
  Table migrations =
      table("migrate", {.mean_target = on_node ? 1.3 : 1, .worst_target = on_node ? 0.95 : 0.85});
  Table exchanges = table("exchange_positions", {.mean_target = on_node ? 2 : 1});
  Table sums = table("accumulate", {.mean_target = on_node ? 2 : 1});
  Table memory{.title = "peak of a migration",
               .unit = "bytes a particle",
               .columns = {"resident", "three times what moves, and 8"},
               .comparisons = {{.worst_target = 1}}};
  const std::size_t most = harness.quick() ? 1000 : 1'000'000;
  for (std::size_t count = 1000; count <= most; count *= 10) {
    for (const double share : {0.01, 0.1}) {
      const SwarmCase which(harness, count, share);
      if (count == most) memory.rows.push_back(which.memory());
      which.race_migrations(migrations);
      which.race_ghosts(exchanges, sums);
    }
  }
  return {migrations, exchanges, sums, memory};
}

}  // namespace haloport::bench
