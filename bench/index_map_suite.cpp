// What an index map and its first plan cost to make.
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>

namespace haloport::bench {

namespace {

// Every rank's ids lie all over the 64 bits, in no order.
std::vector<std::int64_t> scattered_ids(int rank, std::int64_t count) {
  std::vector<std::int64_t> ids(static_cast<std::size_t>(count));
  std::ranges::generate(ids, [random = std::mt19937_64(static_cast<unsigned>(rank))]() mutable {
    return static_cast<std::int64_t>(random());
  });
  return ids;
}

struct Cost {
  double seconds = 0;
  double bytes = 0;  // an entry, at the peak
};

// A tenth of the entries are the next rank's.
Cost cost_of_map(const Harness& harness, std::int64_t entries, bool shared) {
  const Comm& world = harness.world();
  std::vector<std::int64_t> ids = scattered_ids(world.rank(), entries - entries / 10);
  std::ranges::copy(scattered_ids((world.rank() + 1) % world.size(), entries / 10), std::back_inserter(ids));
  const std::span all(ids);
  const auto owned = static_cast<std::size_t>(entries - entries / 10);
  std::vector<double> storage(ids.size());
  std::vector<Cost> costs;
  for (int turn = 0; turn < (harness.quick() ? 1 : 3); ++turn) {
    const double before = reset_peak_bytes();
    world.barrier();
    const auto start = std::chrono::steady_clock::now();
    const IndexMap map =
        shared ? IndexMap::shared(world, ids) : IndexMap(world, {all.first(owned), all.subspan(owned)});
    const Halo halo(FieldView<double>(map, std::span(storage)));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    costs.push_back({harness.largest(time.count()),
                     harness.largest((peak_bytes() - before) / static_cast<double>(entries))});
  }
  std::ranges::sort(costs, {}, &Cost::seconds);
  return {costs[costs.size() / 2].seconds, std::max(std::ranges::max(costs, {}, &Cost::bytes).bytes, 1.0)};
}

}  // namespace

std::vector<Table> index_map_suite(const Harness& harness) {
  const std::int64_t entries = harness.quick() ? 10'000 : 1'000'000;
  const std::vector<Comparison> within_limit{{.worst_target = 1}};
  Table time{.title = "making an index map",
             .unit = "s",
             .columns = {"Haloport", "half a second"},
             .comparisons = within_limit};
  Table growth{.title = "ten times the entries",
               .unit = "times as long",
               .columns = {"Haloport", "twelve"},
               .comparisons = within_limit};
  Table memory{.title = "peak of making one",
               .unit = "bytes an entry",
               .columns = {"resident", "64 bytes"},
               .comparisons = within_limit};
  for (const bool shared : {false, true}) {
    const std::string label = fmt::format("{} {}", entries, shared ? "shared" : "with ghosts");
    const Cost cost = cost_of_map(harness, entries, shared);
    const Cost larger = cost_of_map(harness, 10 * entries, shared);
    time.rows.push_back({label, {cost.seconds, 0.5}});
    growth.rows.push_back({label, {larger.seconds / cost.seconds, 12}});
    memory.rows.push_back({label, {std::max(cost.bytes, larger.bytes), 64}});
  }
  return {time, growth, memory};
}

}  // namespace haloport::bench
