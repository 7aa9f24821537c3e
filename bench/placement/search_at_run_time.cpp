// What placement adds to making a Grid in a large job, without the messages: the time and the heap that rank
// 0 needs to put the machine together and to search, and the heap that every other rank needs.
#include "core/text.hpp"
#include "machine/detection.hpp"
#include "placement/run_time.hpp"

#include <haloport/session.hpp>

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <new>

namespace {

namespace hp = haloport;
using hp::detail::concat;
using hp::topology::RankPosition;

std::size_t heap_now = 0;
std::size_t heap_peak = 0;

// Ranks are bound to the NUMA domains of their node in turn, and 32 nodes share a leaf switch.
hp::Machine detected(int nodes, int slots, int domains, bool tree) {
  std::vector<RankPosition> ranks(static_cast<std::size_t>(nodes * slots));
  for (int rank = 0; RankPosition & seen : ranks) {
    seen = {rank / slots * slots, {rank % domains * 2 / domains, rank % domains}};
    ++rank;
  }
  std::string reports;
  for (int node = 0; node < nodes; ++node) {
    const std::string name = concat("n", node);
    reports += hp::topology::host_report(name, tree ? concat("top.s", node / 32, ".", name) : name,
                                         tree ? "switch.switch.node" : "node");
  }
  return hp::topology::machine_from(hp::topology::model_of_job(ranks, reports));
}

hp::Machine described(const char* spec) {
  const hp::Machine machine = hp::Machine::parse(spec);
  return machine.subset(hp::topology::first_numbers(machine.slots()));
}

void measure(const char* name, const std::function<hp::Machine()>& find, const hp::Index& cells,
             hp::Traffic traffic = hp::Traffic::halo) {
  const int axes = cells.size();
  hp::PlacementSpec spec{.cells = cells,
                         .ranks = hp::Index::filled(axes, 0),
                         .periodic = hp::PerAxis<bool>::filled(axes, true),
                         .traffic = traffic,
                         .bytes = hp::Index::filled(axes, 1)};
  const std::size_t before = heap_peak = heap_now;
  const double start = hp::wall_time();
  const hp::Machine job = find();
  const auto words = [&] { return static_cast<double>(heap_peak - before) / sizeof(void*) / job.slots(); };
  const double on_others = words();
  const hp::placement::Renumbering order = hp::placement::renumber(job, spec, "Grid");
  std::printf("%-36s %7d  %-18s %7.2f %10.1f %10.1f\n", name, job.slots(), to_string(order.ranks).c_str(),
              hp::wall_time() - start, words(), on_others);
}

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  void* const memory = std::malloc(std::max<std::size_t>(size, 1));
  if (memory == nullptr) throw std::bad_alloc();
  heap_peak = std::max(heap_peak, heap_now += malloc_usable_size(memory));
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  heap_now -= malloc_usable_size(memory);
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  operator delete(memory);
}

int main() {
  std::printf("%-36s %7s  %-18s %7s %21s\n%65s %10s %10s\n", "machine", "ranks", "chosen grid", "seconds",
              "words per rank on", "", "rank 0", "others");
  const hp::Index cube{4000, 4000, 4000};
  const hp::Index square{100000, 100000};
  measure(
      "8 nodes of 64, 4 domains", [] { return detected(8, 64, 4, false); }, cube);
  measure(
      "100 nodes of 100, 4 domains", [] { return detected(100, 100, 4, false); }, cube);
  measure(
      "320 nodes of 100, 4 domains", [] { return detected(320, 100, 4, false); }, cube);
  measure(
      "1000 nodes of 100, 4 domains", [] { return detected(1000, 100, 4, false); }, cube);
  measure(
      "the same, in 2D", [] { return detected(1000, 100, 4, false); }, square);
  measure(
      "the same, for transposes", [] { return detected(1000, 100, 4, false); }, square,
      hp::Traffic::transpose);
  measure(
      "782 nodes of 128, 8 domains, tree", [] { return detected(782, 128, 8, true); }, cube);
  measure(
      "12500 nodes of 8, 2 domains, tree", [] { return detected(12500, 8, 2, true); }, cube);
  for (const char* spec : {"cluster:900x96+200x68", "torus:25x25x40/4", "torus:10x10x10x10x10"}) {
    measure(
        spec, [&] { return described(spec); }, cube);
    measure(
        "the same, in 2D", [&] { return described(spec); }, square);
  }
}
