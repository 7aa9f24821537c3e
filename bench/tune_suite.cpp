// Which thresholds suit this machine. Plans that were made under different values race each other.
#include "suites.hpp"

#include <haloport/haloport.hpp>
#include <haloport/internal/thresholds.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace haloport::bench {

namespace {

using detail::Thresholds;
using detail::thresholds;
using Threshold = std::int64_t Thresholds::*;

// Makes a plan, and the call that runs it.
using Planner = std::function<std::function<void()>()>;

struct TunedCase {
  std::string label;
  Planner plan;
};

// The ranks lie on a ring, and each sends `bytes` to each side.
TunedCase halo_case(const Comm& world, std::int64_t bytes) {
  const Grid grid(
      world,
      {.cells = {2 * world.size(), bytes / 512, 64}, .ranks = {0, 1, 1}, .periodic = {true, false, false}});
  const auto u = std::make_shared<Field<double>>(grid, FieldSpec{.ghosts = {1, 0, 0}});
  return {"faces of " + size_label(bytes),
          [u] { return [u, halo = std::make_shared<Halo>(*u)] { halo->exchange(*u); }; }};
}

TunedCase transpose_case(const Comm& world, std::int64_t side, Order order) {
  const Index cells{side, side, side};
  const auto from = std::make_shared<Field<double>>(Grid(world, {.cells = cells, .ranks = {0, 1, 1}}));
  const auto to = std::make_shared<Field<double>>(Grid(world, {.cells = cells, .ranks = {1, 0, 1}}),
                                                  FieldSpec{.order = order});
  return {fmt::format("{}^3, {} order", side, order == Order::row_major ? "same" : "new"), [=] {
            return [=, plan = std::make_shared<Redistribution>(*from, *to)] { plan->run(*from, *to); };
          }};
}

// The best value stays in force, for the thresholds that are tuned after it.
Table tune(const Harness& harness, Threshold threshold, std::vector<std::int64_t> values,
           const std::vector<TunedCase>& cases) {
  const std::int64_t before = thresholds().*threshold;
  std::erase(values, before);
  values.insert(values.begin(), before);
  Table table{
      .title = std::ranges::find(detail::threshold_variables, threshold, &detail::ThresholdVariable::member)
                   ->name};
  for (const std::int64_t value : values) table.columns.push_back(std::to_string(value));
  for (const TunedCase& each : cases) {
    std::vector<Contender> contenders;
    for (const std::int64_t value : values) {
      thresholds().*threshold = value;
      contenders.push_back({.run = each.plan()});
    }
    harness.race(table, each.label, contenders);
    if (harness.quick()) break;
  }
  constexpr double beyond_noise = 1.05;
  const auto gain = [&](std::size_t column) { return ratios(table, {.ours = column, .theirs = 0}).mean; };
  std::size_t best = 0;
  for (std::size_t column = 1; column < values.size(); ++column) {
    if (gain(column) > std::max(beyond_noise, gain(best))) best = column;
  }
  thresholds().*threshold = values[best];
  table.advice = best == 0 ? fmt::format("keep {} at {}", table.title, before)
                           : fmt::format("set {}={}, which is {:.2f}x as fast as {}", table.title,
                                         values[best], gain(best), before);
  return table;
}

}  // namespace

std::vector<Table> tune_suite(const Harness& harness) {
  if (harness.route() == BenchRoute::shared_memory)
    return {{.title = "thresholds",
             .advice = "they matter only through MPI; to tune them, run one rank on each of two nodes"}};
  const Comm& world = harness.world();
  const Thresholds given = thresholds();
  const bool network = harness.route() == BenchRoute::network;
  std::vector<TunedCase> halos;
  for (const std::int64_t kibibytes : {2, 3, 5, 8, 12, 20, 32, 48, 80, 128})
    halos.push_back(halo_case(world, kibibytes << 10));
  std::vector<Table> tables{tune(harness, network ? &Thresholds::network_eager : &Thresholds::node_eager,
                                 {4000, 8192, 16000, 32000, 65000, 260000}, halos)};
  if (network) {
    std::vector<TunedCase> moves;
    for (const std::int64_t side : {64, 128, 192}) {
      for (const Order order : {Order::row_major, Order::column_major})
        moves.push_back(transpose_case(world, side, order));
    }
    tables.push_back(
        tune(harness, &Thresholds::network_piece, {1 << 17, 1 << 18, 1 << 19, 1 << 20, 1 << 22}, moves));
    tables.push_back(tune(harness, &Thresholds::network_window, {1 << 19, 1 << 21, 1 << 23, 1 << 25}, moves));
  }
  thresholds() = given;
  return tables;
}

}  // namespace haloport::bench
