// Channels, as Bridge++ 1 and 2 use them.
#include "Communicator/MPI/channel.h"
#include "host.hpp"

#include <cstdint>

namespace {

// Enough for a channel to change its route.
constexpr int rounds = 5;

char byte_of(int rank, int direction, int round, int index) {
  return static_cast<char>((rank * 13 + direction * 29 + round * 7 + index + Com::world_id()) % 127);
}

int sign_of(int direction) { return direction % 2 == 0 ? 1 : -1; }

// The largest is too large to be copied through shared memory.
int bytes_along(int direction) { return direction == 0 ? 140000 : 24 * (direction - 1); }

void fill(char* buffer, int direction, int round) {
  const int self = Com::self();
  for (int index = 0; index < bytes_along(direction); ++index)
    buffer[index] = byte_of(self, direction, round, index);
}

void check(const char* buffer, int direction, int round) {
  const int sender = neighbour(direction / 2, -sign_of(direction));
  for (int index = 0; index < bytes_along(direction); ++index)
    REQUIRE(buffer[index] == byte_of(sender, direction, round, index));
}

void test_pointers(int directions) {
  std::unique_ptr<Channel> senders[8];
  std::unique_ptr<Channel> receivers[8];
  std::vector<char> buffers[8];
  ChannelSet all;  // twice its capacity
  for (int turn = 0; turn < directions; ++turn) {
    const int d = (turn + Com::self()) % directions;
    const int bytes = bytes_along(d);
    buffers[d].resize(static_cast<std::size_t>(bytes));
    const bool sends_own = d / 2 % 2 == 0;
    senders[d].reset(sends_own ? Com::send_init(bytes, d / 2, sign_of(d))
                               : Com::send_init(bytes, d / 2, sign_of(d), buffers[d].data()));
    receivers[d].reset(sends_own ? Com::recv_init(bytes, d / 2, -sign_of(d), buffers[d].data())
                                 : Com::recv_init(bytes, d / 2, -sign_of(d)));
    REQUIRE((sends_own ? receivers : senders)[d]->ptr() == buffers[d].data());
    REQUIRE(all.append(senders[d].get()) == 0 && all.append(receivers[d].get()) == 0);
  }
  for (int round = 0; round < rounds; ++round) {
    for (int d = 0; d < directions; ++d) fill(senders[d]->ptr(), d, round);
    if (round % 2 == 0) {
      REQUIRE(all.start() == 0 && all.wait() == 0);
    } else {
      for (int d = 0; d < directions; ++d) REQUIRE(senders[d]->start() == 0 && receivers[d]->start() == 0);
      for (int d = 0; d < directions; ++d) REQUIRE(senders[d]->wait() == 0 && receivers[d]->wait() == 0);
    }
    for (int d = 0; d < directions; ++d) check(receivers[d]->ptr(), d, round);
  }
  const Channel& first = *receivers[0];
  REQUIRE(first[3] == first.ptr()[3]);
}

// An operator of lib_alt. Its vectors move their channels after the sets have taken them.
struct Operator {
  explicit Operator(std::size_t directions) {
    for (std::size_t at = 0; at < directions; ++at) {
      const int d = static_cast<int>(at);
      senders.resize(at + 1);
      receivers.resize(at + 1);
      REQUIRE(senders[at].send_init(bytes_along(d), d / 2, sign_of(d)) == 0);
      REQUIRE(receivers[at].recv_init(bytes_along(d), d / 2, -sign_of(d)) == 0);
      REQUIRE(reinterpret_cast<std::uintptr_t>(senders[at].ptr()) % 256 == 0);
      REQUIRE(sending.append(senders[at]) == 0 && receiving.append(receivers[at]) == 0);
    }
  }

  // Inside a parallel region.
  void apply(int round) {
    const int directions = static_cast<int>(senders.size());
#pragma omp master
    receiving.start();
#pragma omp for
    for (int d = 0; d < directions; ++d) fill(senders[static_cast<std::size_t>(d)].ptr(), d, round);
#pragma omp master
    REQUIRE(sending.start() == 0 && sending.wait() == 0 && receiving.wait() == 0);
#pragma omp barrier
#pragma omp for
    for (int d = 0; d < directions; ++d) check(receivers[static_cast<std::size_t>(d)].ptr(), d, round);
  }

  std::vector<Channel_aligned<256>> senders;
  std::vector<Channel_impl<std::allocator<char>>> receivers;
  ChannelSet sending;
  ChannelSet receiving;
};

}  // namespace

void test_channels(int axes) {
  test_pointers(2 * axes);
  const auto directions = 2 * static_cast<std::size_t>(axes);
  Operator first(directions);
  const Operator unused(directions);
  Operator second(directions);
#pragma omp parallel num_threads(2)
  for (int round = 0; round < rounds; ++round) {
    second.apply(round);
    first.apply(round + 1);
  }
}
