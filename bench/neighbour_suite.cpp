// Shifts and channels: each rank sends what it has just written to the next.
#include "payload.hpp"
#include "suites.hpp"

#include <haloport/channel.hpp>

#include <array>

namespace haloport::bench {

std::vector<Table> neighbour_suite(const Harness& harness) {
  const ProcessGrid ring(harness.world(), {.ranks = {0}, .periodic = true});
  MPI_Comm comm = ring.comm().mpi();
  const int rank = ring.comm().rank();
  const int next = ring.neighbour(0, 1);
  const int before = ring.neighbour(0, -1);
  Table shifts{
      .title = "shift", .columns = {"Haloport", "MPI_Sendrecv"}, .comparisons = {{.mean_target = 2}}};
  Table channels{.title = "channels",
                 .columns = {"Haloport", "persistent requests"},
                 .comparisons = {{.mean_target = 2}}};

  for (int count = 1; count <= 1 << 17; count *= 2) {
    std::vector<std::uint64_t> out(static_cast<std::size_t>(count));
    std::vector<std::uint64_t> in(out.size());
    std::uint64_t round = 0;
    const auto contender = [&](const auto& move) {
      const auto run = [&, move] {
        write_payload(out, 1000 * ++round + static_cast<std::uint64_t>(rank));
        move();
      };
      const auto verify = [&, run] {
        run();
        return payload_is(in, 1000 * round + static_cast<std::uint64_t>(before));
      };
      return Contender{run, verify};
    };
    const std::string label = size_label(std::int64_t{8} * count);

    const auto send_receive = [&] {
      MPI_Sendrecv(out.data(), count, MPI_UINT64_T, next, 0, in.data(), count, MPI_UINT64_T, before, 0, comm,
                   MPI_STATUS_IGNORE);
    };
    harness.race(shifts, label, {contender([&] { ring.shift(0, 1, out, in); }), contender(send_receive)});

    ChannelSet set;
    set.add(send_channel(ring, 0, Side::high, out));
    set.add(receive_channel(ring, 0, Side::low, in));
    std::array<MPI_Request, 2> requests{};
    MPI_Recv_init(in.data(), count, MPI_UINT64_T, before, 0, comm, &requests[0]);
    MPI_Send_init(out.data(), count, MPI_UINT64_T, next, 0, comm, &requests[1]);
    const auto ours = [&] {
      set.start();
      set.finish();
    };
    const auto persistent = [&] {
      MPI_Startall(2, requests.data());
      MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    };
    harness.race(channels, label, {contender(ours), contender(persistent)});
    for (MPI_Request& request : requests) MPI_Request_free(&request);
  }
  return {shifts, channels};
}

}  // namespace haloport::bench
