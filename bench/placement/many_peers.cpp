// Counts and times the messages of a halo with 26 neighbours, and of a transpose, beside those of plain MPI.
#include "cube.hpp"
#include "mpi_halos.hpp"

#include <cstdio>
#include <ctime>
#include <set>

namespace {

namespace hp = haloport;

std::int64_t messages = 0;
std::int64_t bytes_sent = 0;

// Each round of polls takes real time to simulate, so they are frequent only while the clock is read.
constexpr timespec slow_polls{0, 4000};
constexpr timespec fast_polls{0, 500};
timespec between_polls = slow_polls;

// Under SimGrid, MPI's clock is the simulated one. The counts are those of the rank that sends most.
void measure(const hp::Comm& comm, const char* name, const hp::bench::Contender& contender) {
  if (!contender.verify()) comm.abort(std::string(name) + " is wrong");
  MPI_Barrier(comm.mpi());
  messages = bytes_sent = 0;
  const double start = MPI_Wtime();
  between_polls = fast_polls;
  contender.run();
  between_polls = slow_polls;
  std::array found{1e6 * (MPI_Wtime() - start), static_cast<double>(messages),
                   static_cast<double>(bytes_sent)};
  MPI_Allreduce(MPI_IN_PLACE, found.data(), 3, MPI_DOUBLE, MPI_MAX, comm.mpi());
  if (comm.rank() == 0)
    std::printf("    %-26s %8.1f us %4.0f messages %8.0f bytes\n", name, found[0], found[1], found[2]);
  std::fflush(stdout);
}

void halos(const hp::Comm& world, std::int64_t side) {
  const hp::Grid grid(world, {.cells = {8 * side, 8 * side, 8 * side}, .ranks = {8, 8, 8}, .periodic = true});
  if (world.rank() == 0)
    std::printf("  box halo of width 1, %ld^3 doubles a rank\n", static_cast<long>(side));
  hp::bench::Cubes<double> cube(grid, 1);
  hp::Halo direct(cube.fields);
  hp::Halo in_stages({.corners = hp::Corners::axis_by_axis}, cube.fields);
  hp::bench::PackedHalo<double> packed(grid, 1);
  measure(world, "Haloport", cube.contender([&] { direct.exchange(cube.fields); }));
  measure(world, "Haloport, axis by axis", cube.contender([&] { in_stages.exchange(cube.fields); }));
  measure(world, "plain MPI, axis by axis", cube.contender([&] { packed.exchange(cube.arrays); }));
}

// From z pencils to y pencils, within rows of 32 ranks. Only the network takes time, so plain MPI need not
// pack.
void transpose(const hp::Comm& world, std::int64_t side) {
  const hp::Index cells{side, side, side};
  hp::Field<float> from(hp::Grid(world, {.cells = cells, .ranks = {16, 32, 1}}));
  hp::Field<float> to(hp::Grid(world, {.cells = cells, .ranks = {16, 1, 32}}));
  if (world.rank() == 0)
    std::printf("  transpose of %ld^3 floats, with 31 peers a rank\n", static_cast<long>(side));
  const auto number = [](const hp::Index& cell) {
    return static_cast<float>((cell[0] * 61 + cell[1]) * 1024 + cell[2]);
  };
  from.fill(number);
  hp::Redistribution plan(from, to);
  const auto ours = [&] { plan.run(from, to); };
  const auto ours_is_right = [&] {
    ours();
    const hp::LocalBox local = to.local();
    return std::all_of(local.begin(), local.end(), [&](const hp::LocalIndex& cell) {
      return to(cell) == number(to.grid().to_global(cell));
    });
  };
  measure(world, "Haloport", {ours, ours_is_right});

  const auto all_to_all = [&] {
    constexpr int peers = 32;
    const auto block = static_cast<int>(from.size() / peers);
    std::vector<MPI_Request> requests;
    for (int step = 1; step < peers; ++step) {
      const int place = (world.rank() + step) % peers;
      const int peer = world.rank() / peers * peers + place;
      const std::ptrdiff_t offset = std::ptrdiff_t{place} * block;
      MPI_Irecv(to.data() + offset, block, MPI_FLOAT, peer, 0, world.mpi(), &requests.emplace_back());
      MPI_Isend(from.data() + offset, block, MPI_FLOAT, peer, 0, world.mpi(), &requests.emplace_back());
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return true;
  };
  measure(world, "plain MPI, all at once", {all_to_all, all_to_all});
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Isend(const void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  ++messages;
  bytes_sent += std::int64_t{size} * count;
  return PMPI_Isend(data, count, type, peer, tag, comm, request);
}

// SimGrid would charge for each request that is tested, and nothing for plain MPI's MPI_Waitall. Here time
// passes only after a whole round of tests.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
  static std::set<MPI_Request> tested;
  if (!tested.insert(*request).second) {
    nanosleep(&between_polls, nullptr);
    tested = {*request};
  }
  return PMPI_Test(request, done, status);
}

int main(int argc, char** argv) {
  const hp::Session session(argc, argv);
  for (const std::int64_t side : {16, 64}) halos(session.world(), side);
  transpose(session.world(), 256);
}
