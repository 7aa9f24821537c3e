// Whole jobs, judged from outside by their status and their output. The argument names one.
#include "scenarios/refuse_sharing.hpp"

#include <haloport/haloport.hpp>

#include <cstdio>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

namespace hp = haloport;

hp::Field<std::int64_t> indexed_field(const hp::Comm& comm, std::int64_t components = 1) {
  const hp::Grid grid(comm, {.cells = {4 * comm.size()}, .periodic = true});
  hp::Field<std::int64_t> u(grid, {.ghosts = 1, .components = components});
  for (const hp::LocalIndex& cell : u.local()) u(cell, components - 1) = grid.to_global(cell)[0];
  return u;
}

void exchange_and_report(hp::Halo& halo, hp::Field<std::int64_t>& u) {
  halo.exchange(u);
  const std::int64_t cells = u.grid().volume();
  for (const hp::LocalIndex& cell : u.with_ghosts()) {
    if (u(cell, u.components() - 1) != (u.grid().to_global(cell)[0] + cells) % cells)
      throw std::logic_error("a wrong ghost");
  }
  for (const hp::HaloPeer& peer : halo.peers()) {
    std::printf("rank %d to %d: %s\n", u.grid().comm().rank(), peer.rank,
                std::string(to_string(peer.route)).c_str());
  }
}

void exchange_twice(const hp::Comm& world) {
  for (const std::int64_t components : {1, 100000}) {
    hp::Field<std::int64_t> u = indexed_field(world, components);
    hp::Halo halo(u);
    exchange_and_report(halo, u);
  }
}

// Everything else that would share memory, on three ranks.
void talk(const hp::Comm& world) {
  const hp::ProcessGrid line(world, {.ranks = {0}, .periodic = true, .reorder = false});
  auto out = hp::send_channel<int>(line, 0, hp::Side::high, 1);
  auto in = hp::receive_channel<int>(line, 0, hp::Side::low, 1);
  const int before = (world.rank() + 2) % 3;
  for (int round = 0; round < 40; ++round) {
    std::vector<int> many(9000, world.rank() + round);
    line.shift(0, 1, many);
    out.buffer()[0] = many.back();
    in.start();
    out.start();
    out.wait();
    in.wait();
    world.broadcast(many, 1);
    world.sum(many);
    if (in.buffer()[0] != (before + 2) % 3 + round || many.back() != 3 * round)
      throw std::logic_error("a wrong number");
  }
}

void with_session(const std::function<void(const hp::Comm&)>& body) {
  const hp::Session session;
  body(session.world());
}

void refusing(hp::test::Refusal refusal, int rank) {
  with_session([&](const hp::Comm& world) {
    if (world.rank() == rank) hp::test::refuse_sharing(refusal);
    exchange_twice(world);
    if (world.size() == 3) talk(world);
  });
}

void outlive() {
  static hp::Halo static_halo;
  hp::Halo halo;
  hp::PendingExchange pending;
  hp::Field<std::int64_t> u;
  hp::Channel<double> channel;
  hp::PendingSum sum;
  double total = 1;
  with_session([&](const hp::Comm& world) {
    u = indexed_field(world, 10000);
    static_halo = hp::Halo(u);
    exchange_and_report(static_halo, u);
    halo = hp::Halo(u);
    sum = world.start_sum(total);
    channel = hp::send_channel<double>(u.grid().processes(), 0, hp::Side::low, 50000);
    channel.start();
    if (world.rank() == 0) pending = halo.start(u);
  });
  std::printf("the grid still has %d axis\n", u.grid().axes());
}

void skip_exchange(const hp::Comm& world) {
  hp::Field<std::int64_t> u = indexed_field(world);
  hp::Halo halo({.name = "pressure"}, u);
  halo.exchange(u);
  if (world.rank() == 0) halo.exchange(u);
}

void throw_on_one_rank(const hp::Comm& world) {
  hp::Field<std::int64_t> u = indexed_field(world);
  hp::Halo halo(u);
  if (world.rank() == 1) throw std::runtime_error("the input file is missing");
  halo.exchange(u);
}

void many_plans(const hp::Comm& world) {
  hp::Field<std::int64_t> u = indexed_field(world);
  for (int round = 0; round < 40000; ++round) {
    u(0) = u(3) = 2 * round + world.rank();
    hp::Halo(u).exchange(u);
    if (u(-1) != 2 * round + 1 - world.rank()) throw std::logic_error("crossed data");
  }
}

void huge_message(const hp::Comm& world) {
  constexpr std::int64_t count = (std::int64_t{1} << 28) + 1;  // 2^31 + 8 bytes
  hp::Ports<std::int64_t> ports = hp::fan<std::int64_t>(world, count);
  if (world.rank() == 0) {
    std::int64_t next = 0;
    for (std::int64_t& value : ports[0].buffer()) value = ++next;
  }
  ports[0].send(world.rank() == 0 ? count : 0);
  std::int64_t right = 0;
  for (const std::int64_t value : ports[0].receive()) right += value == right + 1 ? 1 : 0;
  std::printf("rank %d got %s\n", world.rank(), std::to_string(right).c_str());
}

void huge_collectives(const hp::Comm& world) {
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

void skip_sum(const hp::Comm& world) {
  world.barrier();
  if (world.rank() == 0) std::printf("%d\n", world.sum(1));
}

void abort_on_one_rank(const hp::Comm& world) {
  if (world.rank() == world.size() - 1) world.abort("the residual is 100% NaN", 256);
  world.barrier();
}

#if HALOPORT_MPI
void own_mpi() {
  MPI_Init(nullptr, nullptr);
  hp::Field<std::int64_t> u = indexed_field(hp::Comm(MPI_COMM_WORLD));
  hp::Halo halo(u);
  with_session(exchange_twice);  // must leave MPI running
  exchange_and_report(halo, u);
  MPI_Finalize();
  const hp::Halo too_late(u);
}
#endif

}  // namespace

int main(int argc, char** argv) try {
  using hp::test::Refusal;
  const std::map<std::string, std::function<void()>> scenarios {
    {"plain", [] { with_session(exchange_twice); }}, {"outlive", outlive},
        {"skip_sum", [] { with_session(skip_sum); }}, {"abort", [] { with_session(abort_on_one_rank); }},
        {"huge_collectives", [] { with_session(huge_collectives); }},
        {"skip_exchange", [] { with_session(skip_exchange); }},
        {"throw_on_one_rank", [] { with_session(throw_on_one_rank); }},
        {"many_plans", [] { with_session(many_plans); }},
        {"huge_message", [] { with_session(huge_message); }},
        {"owner_without_memfd", [] { refusing(Refusal::memfd, 0); }},
        {"guest_without_memfd", [] { refusing(Refusal::memfd, 1); }},
        {"middle_without_sharing", [] { refusing(Refusal::all, 1); }},
        {"owner_without_room", [] { refusing(Refusal::room, 0); }},
#if HALOPORT_MPI
        {"own_mpi", own_mpi}, {"comm_before_mpi", [] { const hp::Comm world(MPI_COMM_WORLD); }},
#endif
  };
  scenarios.at(argc > 1 ? argv[1] : "")();
} catch (const std::exception& error) {
  std::printf("caught: %s\n", error.what());
  return 1;
}
