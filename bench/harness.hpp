// Timing contenders against each other, and what comes of it.
#pragma once

#include <haloport/comm.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace haloport::bench {

struct Contender {
  std::function<void()> run;
  /// Runs once more on fresh data, and tells whether the result is right on this rank. Empty if there is no
  /// result.
  std::function<bool()> verify{};
  /// Untimed work before each run. With it every run is timed by itself, after a barrier.
  std::function<void()> before{};
};

struct Row {
  std::string label;
  std::vector<double> values;  ///< one for each column
};

/// A column's value divided by another's, over all rows.
struct Comparison {
  std::size_t ours = 0;
  std::size_t theirs = 1;
  std::optional<double> mean_target{};
  std::optional<double> worst_target{};
};

struct Table {
  std::string title;
  std::string unit = "us";
  std::vector<std::string> columns{};
  std::vector<Comparison> comparisons{};
  std::vector<Row> rows{};
  std::string advice{};
};

struct Ratios {
  double mean = 1;  ///< geometric
  double worst = 1;
  bool met = true;
};

Ratios ratios(const Table& table, const Comparison& comparison);

/// The longest way between two ranks that follow each other.
enum class BenchRoute { shared_memory, mpi_on_node, network };

class Harness {
 public:
  /// `quick` times each contender only briefly, to see that all works.
  Harness(Comm world, bool quick);

  [[nodiscard]] const Comm& world() const noexcept { return world_; }
  [[nodiscard]] bool quick() const noexcept { return quick_; }
  [[nodiscard]] BenchRoute route() const noexcept { return route_; }
  /// "on a node", "through MPI" or "between nodes".
  [[nodiscard]] std::string route_text() const;

  /// Verifies the contenders and lets them take turns. Adds a row of microseconds a run: the median on the
  /// slowest rank. Throws on every rank if a result is wrong. Collective.
  void race(Table& table, const std::string& label, const std::vector<Contender>& contenders) const;

  /// The largest of the ranks' values. Collective.
  [[nodiscard]] double largest(double value) const;

 private:
  [[nodiscard]] double sample(const Contender& contender, int batch) const;

  Comm world_;
  bool quick_;
  BenchRoute route_ = BenchRoute::shared_memory;
};

/// The most memory that this process has had resident.
double peak_bytes();
/// Lowers that to what is in use now, and returns it.
double reset_peak_bytes();

/// "8 B", "32 KiB", "1 MiB".
std::string size_label(std::int64_t bytes);

}  // namespace haloport::bench
