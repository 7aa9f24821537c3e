// The main program of the tests that run under a launcher.
#include "support/ranks.hpp"

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <sstream>
#include <string>
#include <vector>

namespace haloport::test {

namespace {

std::vector<Comm> first_ranks;  // by size - 1; empty where this rank is not among them
thread_local long allocation_count = 0;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed())
      std::fprintf(stderr, "rank %d: %s:%d: %s\n", rank_, result.file_name(), result.line_number(),
                   result.message());
  }

 private:
  int rank_;
};

}  // namespace

void on_ranks(std::initializer_list<int> sizes, const RankTest& body) {
  for (const int size : sizes) {
    const auto index = static_cast<std::size_t>(size - 1);
    if (index >= first_ranks.size() || !first_ranks[index]) continue;
    SCOPED_TRACE(std::to_string(size) + " ranks");
    body(first_ranks[index]);
  }
}

int job_rank() { return first_ranks.back().rank(); }

int expected_node(int rank) {
  std::istringstream nodes(variable("TEST_NODE_OF_RANK"));
  int node = 0;
  for (; rank >= 0; --rank) nodes >> node;
  return node;
}

bool shuffled() { return !variable("HALOPORT_SHUFFLE").empty(); }

Route expected_route(int a, int b) {
  if (a == b) return Route::self;
  const bool together = expected_node(a) == expected_node(b);
  return together && variable("HALOPORT_TRANSPORT") != "mpi" ? Route::shared_memory : Route::mpi;
}

long allocations() { return allocation_count; }

}  // namespace haloport::test

void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  ++haloport::test::allocation_count;
  return std::malloc(size > 0 ? size : 1);
}
void* operator new(std::size_t size) {
  void* const memory = operator new(size, std::nothrow);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

int main(int argc, char** argv) {
  namespace test = haloport::test;
  const haloport::Session session(argc, argv);
  const haloport::Comm world = session.world();
  testing::InitGoogleTest(&argc, argv);
  if (world.rank() != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new test::FailurePrinter(world.rank()));
  }
  for (int size = 1; size <= world.size(); ++size)
    test::first_ranks.push_back(world.split(world.rank() < size ? 0 : -1));
  return RUN_ALL_TESTS();
}
