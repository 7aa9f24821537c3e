// Jobs that are long, large or short of something.
#include "scenarios/scenario.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>
#include <stdexcept>

namespace haloport::test {
namespace {

void many_plans(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  for (int round = 0; round < 40000; ++round) {
    u(0) = u(3) = 2 * round + world.rank();
    Halo(u).exchange(u);
    if (u(-1) != 2 * round + 1 - world.rank()) throw std::logic_error("crossed data");
  }
}

void many_grids(const Comm& world) {
  for (int round = 0; round < 5000; ++round) {
    // A split makes a communicator even where the grid would not.
    Field<std::int64_t> u = indexed_field(world.split(0), 1 + round % 3);
    Halo halo(u);
    exchange_and_check(halo, u);
  }
}

// Returns the limit before.
rlim_t set_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  std::swap(limit.rlim_cur, value);
  if (setrlimit(resource, &limit) != 0) throw std::runtime_error("setrlimit failed");
  return value;
}

void plans_alive(const Comm& world) {
  set_limit(RLIMIT_NOFILE, 1024);
  std::vector<Field<std::int64_t>> fields;
  std::vector<Halo> halos;
  halos.reserve(4000);
  for (int plan = 0; plan < 4000; ++plan)
    halos.emplace_back(fields.emplace_back(indexed_field(world, 1 + plan % 500)));
  for (std::size_t plan = 1; plan < halos.size(); ++plan) exchange_and_check(halos[plan], fields[plan]);
  exchange_and_report(halos[0], fields[0]);
}

void crowded(const Comm& world) {
  const Grid grid(world, {.cells = {32, 32, 32}, .periodic = true});
  Field<std::int64_t> u(grid, {.ghosts = 1});
  Halo halo(u);
  for (std::int64_t round = 0; round < 1000; ++round) {
    u(15, 15, 15) = 8 * round + grid.comm().rank();
    halo.exchange(u);
    if (u(-1, -1, -1) != 8 * round + 7 - grid.comm().rank()) throw std::logic_error("a wrong corner");
  }
}

// Rank 1 cannot map 100 MB more. Each call needs 256 MB or more there.
void short_of_memory(const Comm& world) {
  constexpr std::int64_t count = std::int64_t{1} << 25;
  const Field<std::int64_t> u = indexed_field(world, count / 2);
  std::vector<std::int64_t> big(world.rank() == 0 ? count : 0);
  const auto attempt = [&](const char* name, const std::function<void()>& call) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t before =
        world.rank() == 1 ? set_limit(RLIMIT_AS, pages * static_cast<rlim_t>(getpagesize()) + 100000000) : 0;
    try {
      call();
    } catch (const Error& error) {
      std::printf("%s on rank %d: %s\n", name, world.rank(), error.what());
    }
    if (world.rank() == 1) set_limit(RLIMIT_AS, before);
  };
  attempt("halo", [&] { const Halo halo(u); });
  attempt("ports", [&] { static_cast<void>(fan<std::int64_t>(world, count)); });
  attempt("loop", [&] { const Ports<std::int64_t> loop(world, count, {{.rank = world.rank(), .port = 0}}); });
  attempt("broadcast", [&] { world.broadcast(big); });
  attempt("gather", [&] { static_cast<void>(world.gather(big, 1)); });
  attempt("all_gather", [&] { static_cast<void>(world.all_gather(big)); });
  exchange_twice(world);
}

void huge_message(const Comm& world) {
  constexpr std::int64_t count = (std::int64_t{1} << 28) + 1;  // 2^31 + 8 bytes
  Ports<std::int64_t> ports = fan<std::int64_t>(world, count);
  if (world.rank() == 0) {
    std::int64_t next = 0;
    for (std::int64_t& value : ports[0].buffer()) value = ++next;
  }
  ports[0].send(world.rank() == 0 ? count : 0);
  std::int64_t right = 0;
  for (const std::int64_t value : ports[0].receive()) right += value == right + 1 ? 1 : 0;
  std::printf("rank %d got %s\n", world.rank(), std::to_string(right).c_str());
}

void huge_collectives(const Comm& world) {
  constexpr std::size_t count = (std::size_t{1} << 31) + 8;
  const auto right = [&](const std::vector<std::uint8_t>& bytes, unsigned offset) {
    std::size_t matches = 0;
    for (std::size_t i = 0; i < count; ++i)
      matches += bytes[i] == static_cast<std::uint8_t>((i >> 7) + offset) ? 1U : 0U;
    return matches == count;
  };
  std::vector<std::uint8_t> bytes(world.rank() == 0 ? count : 1, 3);
  for (std::size_t i = 0; i < count && world.rank() == 0; ++i) bytes[i] = static_cast<std::uint8_t>(i >> 7);
  bytes = world.all_gather(bytes).values;
  const bool gathered = right(bytes, 0) && bytes.size() == count + 1 && bytes.back() == 3;
  if (world.rank() == 1) std::fill(bytes.begin(), bytes.end(), 5);
  world.sum(bytes);
  std::printf("gathered: %s, summed: %s\n", gathered ? "right" : "wrong",
              right(bytes, 5) ? "right" : "wrong");
}

const Scenarios limits{{"many_plans", many_plans},
                       {"many_grids", many_grids},
                       {"plans_alive", plans_alive},
                       {"crowded", crowded},
                       {"short_of_memory", short_of_memory},
                       {"huge_message", huge_message},
                       {"huge_collectives", huge_collectives}};

}  // namespace
}  // namespace haloport::test
