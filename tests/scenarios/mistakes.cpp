// Users' mistakes that would hang a job, or slow it.
#include "scenarios/scenario.hpp"

#include <chrono>
#include <cstdio>
#include <thread>

namespace haloport::test {
namespace {

void skip_exchange(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  Halo halo({.name = "pressure"}, u);
  halo.exchange(u);
  if (world.rank() == 0) halo.exchange(u);
}

void skip_sum(const Comm& world) {
  world.barrier();
  if (world.rank() == 0) std::printf("%d\n", world.sum(1));
}

void skip_constructor(const Comm& world) {
  const Field<std::int64_t> u = indexed_field(world);
  if (world.rank() != 1) const Halo halo({.name = "pressure"}, u);
}

void skip_send(const Comm& world) {
  Ports<int> ports = fan<int>(world, 1);
  ports[0].send(1);
  ports[0].receive();
  if (world.rank() == 0) return;
  ports[0].send(1);
  ports[0].receive();
}

void skip_transpose(const Comm& world) {
  Field<double> rows(Grid(world, {.cells = {8, 8}, .ranks = {0, 1}}), {});
  Field<double> columns(Grid(world, {.cells = {8, 8}, .ranks = {1, 0}}), {});
  Redistribution transpose(rows, columns, {.name = "pencils"});
  if (world.rank() == 0) transpose.run(rows, columns);
}

void skip_combine(const Comm& world) {
  Field<double> load(IndexMap::shared(world, {7}));
  Halo assembly({.name = "assembly"}, load);
  assembly.combine(load);
  if (world.rank() == 0) assembly.combine(load);
}

void skip_a_migration(const Comm& world) {
  Particles particles(Grid(world, {.cells = {4}}), {.name = "ions"});
  std::vector<double> x;
  if (world.rank() == 0) particles.migrate(x);
}

void skip_on_blocks(const Comm& world) {
  BlockField<double> u(BlockGrid(world, Domain::cubed_sphere({4, 4}), {}), {.ghosts = 1});
  Halo halo({.name = "wind"}, u);
  if (world.rank() == 0) halo.exchange(u);
}

void skip_sparse_exchange(const Comm& world) {
  world.barrier();
  if (world.rank() == 0) static_cast<void>(world.sparse_exchange(std::map<int, std::string>{{1, "text"}}));
}

void skip_channel(const Comm& world) {
  const ProcessGrid line(world, {.ranks = {0}, .periodic = true});
  auto in = receive_channel<int>(line, 0, Side::low, 1);
  if (world.rank() != 0) return;
  in.start();
  in.finish();
}

// Rank 1 has the two exchanges the other way round.
void cycle(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  std::array halos{Halo({.name = "pressure"}, u), Halo({.name = "velocity"}, u)};
  if (world.rank() == 1) std::swap(halos[0], halos[1]);
  for (Halo& halo : halos) halo.exchange(u);
}

// The same, for ranks that only ever test.
void polled_cycle(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  std::array halos{Halo({.name = "pressure"}, u), Halo({.name = "velocity"}, u)};
  for (PendingExchange pending = halos[world.rank() == 1 ? 1 : 0].start(u); !pending.test();) {
  }
}

// The others wait at the end of the job, which has no timeout.
void extra_gather(const Comm& world) {
  if (world.rank() == world.size() - 1) std::printf("%d\n", world.all_gather(1).front());
}

void unmatched_sum(const Comm& world) {
  int total = 1;
  if (world.rank() == 0) world.start_sum(total).cancel();
}

void slow_to_end(const Comm& world) {
  if (world.rank() == 1) std::this_thread::sleep_for(std::chrono::seconds(3));
}

void late(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  Halo halo({.name = "pressure"}, u);
  if (world.rank() == 2) std::this_thread::sleep_for(std::chrono::seconds(4));
  for (int round = 0; round < 3; ++round) exchange_and_check(halo, u);
  std::printf("rank %d is done\n", world.rank());
}

void mismatched(const Comm& world) {
  const bool odd = world.rank() == 2;
  const auto attempt = [](const std::function<void()>& call) {
    try {
      call();
    } catch (const Error& error) {
      std::printf("%s\n", error.what());
    }
  };
  std::vector<double> values(odd ? 5 : 4);
  int value = world.rank();
  attempt([&] { odd ? world.barrier() : world.sum(values); });
  attempt([&] { world.max(values); });
  attempt([&] { world.broadcast(value, odd ? 1 : 0); });
  attempt([&] { value += odd ? world.min(1) : static_cast<int>(world.min(1.0F)); });
  attempt([&] { value += odd ? static_cast<int>(world.any(true)) : static_cast<int>(world.exact_sum(1.0)); });
  std::printf("the sum is %d\n", world.sum(value));
}

// Rank 2 has a node of its own, and stays in the first sum.
void mismatched_on_one_node(const Comm& world) {
  try {
    std::printf("%f\n", world.rank() == 1 ? static_cast<double>(world.sum(std::int64_t{1})) : world.sum(1.0));
  } catch (const Error& error) {
    std::printf("refused: %s\n", error.what());
  }
  std::printf("%f\n", world.sum(2.0));
}

void skip_in_a_row(const Comm& world) {
  const ProcessGrid processes(world, {.ranks = {2, 2}});
  if (world.rank() != 3) std::printf("%d\n", processes.row().sum(1));
}

// The launch order cuts 60 cells between the nodes, and the other order 4.
void thin_grids(const Comm& world) {
  for (const bool reorder : {false, true, false})
    const Grid grid(world, {.cells = {4, 60}, .ranks = {2, 2}, .reorder = reorder});
}

const Scenarios mistakes{{"mismatched_on_one_node", mismatched_on_one_node},
                         {"skip_in_a_row", skip_in_a_row},
                         {"thin_grids", thin_grids},
                         {"skip_exchange", skip_exchange},
                         {"skip_sum", skip_sum},
                         {"skip_constructor", skip_constructor},
                         {"skip_send", skip_send},
                         {"skip_transpose", skip_transpose},
                         {"skip_combine", skip_combine},
                         {"skip_on_blocks", skip_on_blocks},
                         {"skip_a_migration", skip_a_migration},
                         {"skip_sparse_exchange", skip_sparse_exchange},
                         {"skip_channel", skip_channel},
                         {"cycle", cycle},
                         {"polled_cycle", polled_cycle},
                         {"extra_gather", extra_gather},
                         {"unmatched_sum", unmatched_sum},
                         {"slow_to_end", slow_to_end},
                         {"late", late},
                         {"mismatched", mismatched}};

}  // namespace
}  // namespace haloport::test
