// The benchmarks. Each is collective.
#pragma once

#include "harness.hpp"

#include <array>
#include <string_view>
#include <vector>

namespace haloport::bench {

std::vector<Table> accumulate_suite(const Harness& harness);
std::vector<Table> axes_suite(const Harness& harness);
std::vector<Table> block_grid_suite(const Harness& harness);
std::vector<Table> thread_suite(const Harness& harness);
std::vector<Table> collective_suite(const Harness& harness);
std::vector<Table> exact_suite(const Harness& harness);
std::vector<Table> neighbour_suite(const Harness& harness);
std::vector<Table> halo_suite(const Harness& harness);
std::vector<Table> index_map_suite(const Harness& harness);
std::vector<Table> variant_suite(const Harness& harness);
std::vector<Table> step_suite(const Harness& harness);
std::vector<Table> particle_suite(const Harness& harness);
std::vector<Table> plan_suite(const Harness& harness);
std::vector<Table> port_suite(const Harness& harness);
std::vector<Table> sweep_suite(const Harness& harness);
std::vector<Table> transpose_suite(const Harness& harness);
std::vector<Table> tune_suite(const Harness& harness);

struct Suite {
  std::string_view name;
  std::vector<Table> (*run)(const Harness&);
  bool alone = false;  ///< whether it runs on one rank, and not on several
};

// Plans come first, while the heap has no freed memory that would hide theirs.
inline constexpr std::array suites{Suite{"plan", plan_suite},
                                   Suite{"maps", index_map_suite},
                                   Suite{"halo", halo_suite},
                                   Suite{"variants", variant_suite},
                                   Suite{"steps", step_suite},
                                   Suite{"accumulate", accumulate_suite},
                                   Suite{"axes", axes_suite},
                                   Suite{"blocks", block_grid_suite},
                                   Suite{"particles", particle_suite},
                                   Suite{"transpose", transpose_suite},
                                   Suite{"threads", thread_suite, true},
                                   Suite{"port", port_suite},
                                   Suite{"sweep", sweep_suite},
                                   Suite{"collective", collective_suite},
                                   Suite{"neighbour", neighbour_suite},
                                   Suite{"exact", exact_suite},
                                   Suite{"tune", tune_suite}};

}  // namespace haloport::bench
