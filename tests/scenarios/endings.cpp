// The ways in which a job ends.
#include "scenarios/scenario.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <random>
#include <stdexcept>

namespace haloport::test {
namespace {

void outlive() {
  static Halo static_halo;
  Halo halo;
  PendingExchange pending;
  Field<std::int64_t> u;
  Channel<double> channel;
  PendingSum sum;
  double total = 1;
  with_session([&](const Comm& world) {
    u = indexed_field(world, 10000);
    static_halo = Halo(u);
    exchange_and_report(static_halo, u);
    halo = Halo(u);
    sum = world.start_sum(total);
    channel = send_channel<double>(u.grid().processes(), 0, Side::low, 50000);
    channel.start();
    if (world.rank() == 0) pending = halo.start(u);
  });
  std::printf("the grid still has %d axis\n", u.grid().axes());
}

void throw_on_one_rank(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  Halo halo(u);
  if (world.rank() == 1) throw std::runtime_error("the input file is missing");
  halo.exchange(u);
}

void abort_on_one_rank(const Comm& world) {
  if (world.rank() == world.size() - 1) world.abort("the residual is 100% NaN", 256);
  world.barrier();
}

// New grids take new segments, so the signal may come while one is made, offered or used.
void killed(const Comm& world) {
  std::printf("process %d\n", getpid());
  std::fflush(stdout);
  std::random_device seed;
  const bool victim = world.sum(static_cast<int>(seed() % 64)) % world.size() == world.rank();
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  const itimerspec delay{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 1 + seed() % 50000000}};
  timer_t timer{};
  if (victim &&
      (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &delay, nullptr) != 0))
    throw std::runtime_error("no timer");
  for (;;) {
    Field<std::int64_t> u = indexed_field(world.split(0), 20000);
    Halo halo(u);
    for (int round = 0; round < 5; ++round) exchange_and_check(halo, u);
    u.grid().comm().barrier();
  }
}

const Scenarios endings{{"outlive", outlive},
                        {"throw_on_one_rank", throw_on_one_rank},
                        {"abort", abort_on_one_rank},
                        {"killed", killed}};

}  // namespace
}  // namespace haloport::test
