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

void throw_with_a_sum_in_flight(const Comm& world) {
  int total = 1;
  const PendingSum sum = world.rank() == 0 ? world.start_sum(total) : PendingSum();
  throw std::runtime_error("the solver diverged");
}

void handler_forgives() {
  try {
    with_session([](const Comm& world) {
      if (world.rank() == 1) throw std::runtime_error("the output file is full");
    });
  } catch (const std::exception& error) {
    std::printf("forgiven: %s\n", error.what());
  }
}

// The sender's buffer is freed while the job goes on. The receiver comes at once, or never.
void unwind_a_channel(const Comm& world, bool received) {
  const ProcessGrid line(world, {.ranks = {0}});
  constexpr std::size_t count = 1 << 18;
  try {
    std::vector<int> buffer(count, world.rank() == 0 ? 7 : 0);
    if (world.rank() == 0) {
      auto out = send_channel(line, 0, Side::high, std::span<const int>(buffer));
      out.start();
      out.finish();
      world.barrier();
      out.start();
      throw std::runtime_error("bad input");
    }
    auto in = receive_channel(line, 0, Side::low, std::span(buffer));
    for (int round = 0; round < (received ? 2 : 1); ++round) {
      buffer.back() = 0;
      in.start();
      in.finish();
      std::printf("got %d\n", buffer.back());
      if (round == 0) world.barrier();
      usleep(200000);
    }
    if (!received) world.barrier();
  } catch (const std::runtime_error& error) {
    std::printf("handled: %s\n", error.what());
  }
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
                        {"killed", killed},
                        {"throw_with_a_sum", throw_with_a_sum_in_flight},
                        {"handler_forgives", handler_forgives},
                        {"unwind_a_channel", [](const Comm& world) { unwind_a_channel(world, true); }},
                        {"strand_a_channel", [](const Comm& world) { unwind_a_channel(world, false); }}};

}  // namespace
}  // namespace haloport::test
