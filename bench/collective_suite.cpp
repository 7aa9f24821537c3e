#include "payload.hpp"
#include "suites.hpp"

#include <algorithm>

namespace haloport::bench {

namespace {

void race_sum(const Harness& harness, Table& table, int count) {
  const Comm& world = harness.world();
  MPI_Comm comm = world.mpi();
  std::vector<double> in(static_cast<std::size_t>(count));
  std::vector<double> out(in.size());
  const double rank = world.rank();
  const double ranks = world.size();
  int round = 0;
  const auto write = [&] {
    const double first = ++round + rank;
    for (int i = 0; i < count; ++i) in[static_cast<std::size_t>(i)] = first + i;
  };
  const auto contender = [&](const auto& sum) {
    const auto run = [&write, sum] {
      write();
      sum();
    };
    const auto verify = [&, run] {
      run();
      int i = 0;
      return std::ranges::all_of(
          out, [&](double total) { return total == ranks * (round + i++) + ranks * (ranks - 1) / 2; });
    };
    return Contender{run, verify};
  };
  harness.race(table, "sum, " + size_label(std::int64_t{8} * count),
               {contender([&] { world.sum(in, out); }),
                contender([&] { MPI_Allreduce(in.data(), out.data(), count, MPI_DOUBLE, MPI_SUM, comm); })});
}

void race_broadcast(const Harness& harness, Table& table, int count) {
  const Comm& world = harness.world();
  MPI_Comm comm = world.mpi();
  std::vector<std::uint64_t> data(static_cast<std::size_t>(count));
  const bool root = world.rank() == 0;
  std::uint64_t round = 0;
  const auto contender = [&](const auto& broadcast) {
    const auto run = [&, broadcast] {
      ++round;
      if (root) write_payload(data, round);
      broadcast();
    };
    const auto verify = [&, run] {
      run();
      return payload_is(data, round);
    };
    return Contender{run, verify};
  };
  harness.race(table, "broadcast, " + size_label(std::int64_t{8} * count),
               {contender([&] { world.broadcast(std::span(data)); }),
                contender([&] { MPI_Bcast(data.data(), count, MPI_UINT64_T, 0, comm); })});
}

}  // namespace

std::vector<Table> collective_suite(const Harness& harness) {
  const Comm& world = harness.world();
  MPI_Comm comm = world.mpi();
  const double mine = world.rank() + 1;
  const double total = world.size() * (world.size() + 1) / 2.0;
  Table one{.title = "sum of one number",
            .columns = {"Haloport", "MPI_Allreduce"},
            .comparisons = {{.mean_target = 2.5}}};
  const auto ours = [&] { return world.sum(mine) == total; };
  const auto theirs = [&] {
    double sum = 0;
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
    return sum == total;
  };
  harness.race(one, "8 B", {{ours, ours}, {theirs, theirs}});

  Table all{.title = "collectives",
            .columns = {"Haloport", "MPI"},
            .comparisons = {{.mean_target = 1.8, .worst_target = 0.95}}};
  const int most = harness.quick() ? 1 << 16 : 1 << 20;
  for (int count = 1; count <= most; count *= 4) race_sum(harness, all, count);
  for (int count = 1; count <= most; count *= 4) race_broadcast(harness, all, count);
  harness.race(all, "barrier", {{[&] { world.barrier(); }}, {[&] { MPI_Barrier(comm); }}});
  return {one, all};
}

}  // namespace haloport::bench
