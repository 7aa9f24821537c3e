#include "payload.hpp"
#include "suites.hpp"

#include <haloport/ports.hpp>

namespace haloport::bench {

std::vector<Table> port_suite(const Harness& harness) {
  const Comm& world = harness.world();
  MPI_Comm comm = world.mpi();
  const int rank = world.rank();
  const int partner = (rank ^ 1) < world.size() ? rank ^ 1 : rank;
  Table table{
      .title = "port swap", .columns = {"Haloport", "MPI_Sendrecv"}, .comparisons = {{.mean_target = 2.3}}};

  for (int count = 1; count <= 1 << 17; count *= 2) {
    Ports<std::uint64_t> ports(world, count, {{.rank = partner}});
    Port<std::uint64_t>& port = ports[0];
    std::vector<std::uint64_t> out(static_cast<std::size_t>(count));
    std::vector<std::uint64_t> in(out.size());
    std::uint64_t round = 0;
    const auto first_of = [&](int sender) { return 1000 * round + static_cast<std::uint64_t>(sender); };

    const auto ours = [&] {
      ++round;
      write_payload(port.buffer(), first_of(rank));
      port.send(count);
      return payload_is(port.receive(), first_of(partner));
    };
    const auto theirs = [&] {
      ++round;
      write_payload(out, first_of(rank));
      MPI_Sendrecv(out.data(), count, MPI_UINT64_T, partner, 0, in.data(), count, MPI_UINT64_T, partner, 0,
                   comm, MPI_STATUS_IGNORE);
      return payload_is(in, first_of(partner));
    };
    harness.race(table, size_label(std::int64_t{8} * count), {{ours, ours}, {theirs, theirs}});
  }
  return {table};
}

}  // namespace haloport::bench
