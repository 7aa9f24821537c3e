// Running one test on several rank counts within one launch.
#pragma once

#include <haloport/haloport.hpp>

#include <functional>
#include <initializer_list>

namespace haloport::test {

using RankTest = std::function<void(const Comm&)>;

/// Runs `body` on the job's first n ranks, for each n of `sizes` that the job has.
void on_ranks(std::initializer_list<int> sizes, const RankTest& body);

inline void on_any_ranks(const RankTest& body) { on_ranks({1, 2, 3, 4, 5, 6, 7, 8}, body); }

int job_rank();

/// The node of one of the job's ranks, from the settings that the test was launched with.
int expected_node(int rank);

/// Whether the test was launched with `HALOPORT_SHUFFLE`.
bool shuffled();

/// The route between two of the job's ranks, from the settings that the test was launched with.
Route expected_route(int a, int b);

/// How often this thread has called `operator new`.
long allocations();

}  // namespace haloport::test
