// What a plan costs to make and to keep.
#include "suites.hpp"

#include <haloport/haloport.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <fstream>

namespace haloport::bench {

namespace {

constexpr double kib = 1024;

// Shared pages count in full on both ranks.
double resident_kib() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / kib;
}

}  // namespace

std::vector<Table> plan_suite(const Harness& harness) {
  Table memory{.title = "memory of a plan",
               .unit = "KiB",
               .columns = {"resident", "sent and received", "twice that + 16 KiB a peer"},
               .comparisons = {{.theirs = 2, .worst_target = 1}}};
  Table set_up{.title = "making a plan", .columns = {"Haloport"}};
  const int count = harness.quick() ? 4 : 100;
  std::vector<Halo> plans;  // all stay, so that none reuses another's memory
  for (int side = 8; side <= (harness.quick() ? 16 : 128); side *= 2) {
    const Grid grid(
        harness.world(),
        {.cells = {side, side, side * harness.world().size()}, .ranks = {1, 1, 0}, .periodic = true});
    Field<double> u(grid, {.ghosts = 2});
    std::ranges::fill(u.storage(), 1.0);
    plans.emplace_back(u).exchange(u);

    const double before = resident_kib();
    std::chrono::duration<double, std::micro> making{};
    for (int i = 0; i < count; ++i) {
      const auto start = std::chrono::steady_clock::now();
      plans.emplace_back(u);
      making += std::chrono::steady_clock::now() - start;
      for (int round = 0; round < 2; ++round) plans.back().exchange(u);  // touches both buffers
    }
    const double resident = harness.largest((resident_kib() - before) / count);

    double moved = 0;
    const std::vector<HaloPeer> peers = plans.back().peers();
    for (const HaloPeer& peer : peers)
      moved += static_cast<double>(peer.bytes_sent + peer.bytes_received) / kib;
    const std::string label = fmt::format("{}^3, width 2", side);
    memory.rows.push_back(
        {label, {std::max(resident, 1 / kib), moved, 2 * moved + 16 * static_cast<double>(peers.size())}});
    set_up.rows.push_back({label, {harness.largest(making.count() / count)}});
  }
  return {memory, set_up};
}

}  // namespace haloport::bench
