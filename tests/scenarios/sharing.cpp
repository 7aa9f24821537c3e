// Jobs in which shared memory is hard to get.
#include "scenarios/refuse_sharing.hpp"
#include "scenarios/scenario.hpp"

#include <stdexcept>

namespace haloport::test {
namespace {

// Everything else that would share memory, on three ranks.
void talk(const Comm& world) {
  const ProcessGrid line(world, {.ranks = {0}, .periodic = true});
  auto out = send_channel<int>(line, 0, Side::high, 1);
  auto in = receive_channel<int>(line, 0, Side::low, 1);
  const int before = (world.rank() + 2) % 3;
  for (int round = 0; round < 40; ++round) {
    std::vector<int> many(9000, world.rank() + round);
    line.shift(0, 1, many);
    out.buffer()[0] = many.back();
    in.start();
    out.start();
    out.finish();
    in.finish();
    world.broadcast(many, 1);
    world.sum(many);
    if (in.buffer()[0] != (before + 2) % 3 + round || many.back() != 3 * round)
      throw std::logic_error("a wrong number");
  }
}

void refusing(Refusal refusal, int rank) {
  with_session([&](const Comm& world) {
    if (world.rank() == rank) refuse_sharing(refusal);
    exchange_twice(world);
    if (world.size() == 3) talk(world);
  });
}

// 128 MB of buffers.
void large_buffers(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world, 4000000);
  Halo halo(u);
  exchange_and_report(halo, u);
}

void large_named_buffers(const Comm& world) {
  refuse_sharing(Refusal::memfd);
  large_buffers(world);
}

const Scenarios sharing{{"owner_without_memfd", [] { refusing(Refusal::memfd, 0); }},
                        {"guest_without_memfd", [] { refusing(Refusal::memfd, 1); }},
                        {"middle_without_sharing", [] { refusing(Refusal::all, 1); }},
                        {"owner_without_room", [] { refusing(Refusal::room, 0); }},
                        {"owner_under_a_profiler", [] { refusing(Refusal::signals, 0); }},
                        {"large_buffers", large_buffers},
                        {"large_named_buffers", large_named_buffers}};

}  // namespace
}  // namespace haloport::test
