#include "diagnosis/profile.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace haloport::diagnosis {
namespace {

Totals sent(Route route, std::int64_t bytes, double seconds, std::map<int, double> waited_for) {
  Totals totals{.calls = 7, .seconds = seconds, .waited_for = std::move(waited_for)};
  totals.bytes[static_cast<std::size_t>(route)] = bytes;
  return totals;
}

// Rank 1 is waited for the longest, but only passes on the delay of rank 2.
TEST(Profile, SumsOverRanksAndBlamesTheRankThatDidNotWait) {
  const std::string records = profile_record(0, "fast", sent(Route::mpi, 1, 0.5, {})) +
                              profile_record(0, "Halo \"a 1\"", sent(Route::mpi, 10, 7, {{1, 5}})) +
                              profile_record(1, "Halo \"a 1\"", sent(Route::mpi, 20, 5, {{2, 4}})) +
                              profile_record(2, "Halo \"a 1\"", sent(Route::shared_memory, 400, 3, {}));
  const std::string table = profile_table(records);
  EXPECT_EQ(table.substr(table.find('\n')),
            "\n  Halo \"a 1\": 7 calls on 3 ranks, 400 bytes through shared memory, 30 bytes through MPI"
            "\n    packing 2.000000 s (3.000000), waiting 3.000000 s (5.000000), most for rank 2"
            "\n  fast: 7 calls on 1 rank, 1 bytes through MPI"
            "\n    packing 0.500000 s (0.500000), waiting 0.000000 s (0.000000)");
}

TEST(Profile, ShowsOnlyTheSlowestOfManyPlans) {
  std::string records;
  for (int plan = 0; plan < 100; ++plan)
    records += profile_record(0, "plan " + std::to_string(plan), sent(Route::mpi, 8, plan, {}));
  const std::string table = profile_table(records);
  EXPECT_LT(table.find("plan 99:"), table.find("plan 80:"));
  EXPECT_EQ(table.find("plan 79:"), std::string::npos);
  EXPECT_TRUE(table.ends_with("and 80 that took less time"));
}

}  // namespace
}  // namespace haloport::diagnosis
