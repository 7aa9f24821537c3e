#include "harness.hpp"

#include <haloport/sites.hpp>

#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <limits>
#include <stdexcept>

namespace haloport::bench {

Ratios ratios(const Table& table, const Comparison& comparison) {
  double logs = 0;
  double worst = std::numeric_limits<double>::infinity();
  for (const Row& row : table.rows) {
    const double ratio = row.values[comparison.theirs] / row.values[comparison.ours];
    logs += std::log(ratio);
    worst = std::min(worst, ratio);
  }
  const double mean = std::exp(logs / static_cast<double>(table.rows.size()));
  return {mean, worst,
          mean >= comparison.mean_target.value_or(0) && worst >= comparison.worst_target.value_or(0)};
}

double peak_bytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return 1024 * kibibytes;
}

double reset_peak_bytes() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  return peak_bytes();
}

Harness::Harness(Comm world, bool quick) : world_(std::move(world)), quick_(quick) {
  if (world_.any(world_.route((world_.rank() + 1) % world_.size()) == Route::mpi))
    route_ = Sites(world_).node().size() < world_.size() ? BenchRoute::network : BenchRoute::mpi_on_node;
}

std::string Harness::route_text() const {
  return route_ == BenchRoute::network       ? "between nodes"
         : route_ == BenchRoute::mpi_on_node ? "through MPI"
                                             : "on a node";
}

double Harness::largest(double value) const {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, world_.mpi());
  return value;
}

double Harness::sample(const Contender& contender, int batch) const {
  if (contender.before) contender.before();
  MPI_Barrier(world_.mpi());
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < batch; ++i) contender.run();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / batch;
}

void Harness::race(Table& table, const std::string& label, const std::vector<Contender>& contenders) const {
  double slowest = 0;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    if (largest(!contenders[i].verify || contenders[i].verify() ? 0 : 1) > 0) {
      throw std::runtime_error(table.title + ", " + label + ": the result of " + table.columns[i] +
                               " is wrong");
    }
    static_cast<void>(sample(contenders[i], 1));
    slowest = std::max(slowest, largest(sample(contenders[i], 1)));
  }

  // A turn lasts about 4 ms. Its first sample only warms the caches, which a run of 20 ms does by itself.
  const bool slow = slowest > 20e3;
  const int runs = quick_ || slow ? 1 : static_cast<int>(std::clamp(4000 / slowest, 3.0, 4000.0));
  const int batch = contenders.front().before ? 1 : std::max(runs / 8, 1);
  std::vector<std::vector<double>> samples(contenders.size());
  for (int turn = quick_ ? 1 : slowest > 500e3 ? 3 : 11; turn > 0; --turn) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      if (!slow) static_cast<void>(sample(contenders[i], batch));
      for (int done = 0; done < runs; done += batch) samples[i].push_back(sample(contenders[i], batch));
    }
  }

  Row& row = table.rows.emplace_back(Row{label, {}});
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    row.values.push_back(largest(times[times.size() / 2]));
  }
}

std::string size_label(std::int64_t bytes) {
  if (bytes >= 1 << 20) return std::to_string(bytes >> 20) + " MiB";
  return bytes >= 1 << 10 ? std::to_string(bytes >> 10) + " KiB" : std::to_string(bytes) + " B";
}

}  // namespace haloport::bench
