// Programs that call MPI themselves.
#include "scenarios/scenario.hpp"

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

namespace haloport::test {
namespace {

void own_mpi() {
  MPI_Init(nullptr, nullptr);
  Field<std::int64_t> u = indexed_field(Comm(MPI_COMM_WORLD));
  Halo halo(u);
  with_session(exchange_twice);  // must leave MPI running
  exchange_and_report(halo, u);
  MPI_Finalize();
  const Halo too_late(u);
}

// Rank 1 reaches the exchange only if rank 0 moves both messages while it waits there.
void own_messages(const Comm& world) {
  Field<std::int64_t> u = indexed_field(world);
  Halo halo(u);
  std::vector<int> out(std::size_t{1} << 25);
  std::vector<int> in(out.size());
  std::iota(out.begin(), out.end(), world.rank());
  const auto count = static_cast<int>(out.size());
  // With gaps, so that no MPI can copy it in one go.
  MPI_Datatype evens = MPI_DATATYPE_NULL;
  MPI_Type_vector(count / 2, 1, 2, MPI_INT, &evens);
  MPI_Type_commit(&evens);
  for (MPI_Comm comm : {MPI_COMM_WORLD, world.mpi()}) {
    std::array<MPI_Request, 2> requests{};
    in[out.size() - 2] = 0;
    MPI_Irecv(in.data(), 1, evens, 1 - world.rank(), 0, comm, requests.data());
    MPI_Isend(out.data(), 1, evens, 1 - world.rank(), 0, comm, &requests[1]);
    if (world.rank() == 0) exchange_and_check(halo, u);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    if (world.rank() == 1) exchange_and_check(halo, u);
    std::printf("rank %d got %d\n", world.rank(), in[out.size() - 2]);
  }
  MPI_Type_free(&evens);
}

// Rank 1 enters MPI's own barrier with a move in flight, which rank 0 finishes first.
void barrier_during_move(const Comm& world) {
  const Field<double> rows(Grid(world, {.cells = {512, 512}, .ranks = {0, 1}}));
  Field<double> columns(Grid(world, {.cells = {512, 512}, .ranks = {1, 0}}));
  Redistribution transpose(rows, columns);
  PendingMove pending = transpose.start(rows, columns);
  if (world.rank() == 0) pending.finish();
  MPI_Barrier(MPI_COMM_WORLD);
  pending.finish();
}

// Rank 0 waits for rank 2, with which it shares only a column.
void rows_and_columns() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::array<MPI_Comm, 2> parts{};
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, parts.data());
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &parts[1]);
  const Comm row(parts[0]);
  const Comm column(parts[1]);
  int value = 0;
  if (rank % 2 == 0) column.transfer(1 - column.rank(), column.rank(), value);
  MPI_Finalize();
}

bool frees_synchronise = false;
int frees = 0;

// Each rank keeps its plans and lines for another number of rounds.
void synchronising_frees(const Comm& world) {
  constexpr int rounds = 60;
  frees_synchronise = true;
  std::vector<std::pair<Halo, Comm>> kept(static_cast<std::size_t>(world.rank()) + 1);
  for (std::size_t round = 0; round < rounds; ++round) {
    const int colour = round % 2 == 0 ? 0 : world.rank() % 2;
    Field<std::int64_t> u = indexed_field(round % 3 == 0 ? Comm(MPI_COMM_WORLD) : world.split(colour));
    Halo halo(u);
    exchange_and_check(halo, u);
    const Comm row = ProcessGrid(world, {.ranks = {2, 2}}).row();
    if (row.sum(1) != 2) throw std::logic_error("a wrong row");
    kept[round % kept.size()] = {std::move(halo), row};
  }
  // A round makes two groups of two communicators, and each group frees one more at once.
  if (frees > 6 * (rounds - 10)) std::printf("rank %d has freed nearly all\n", world.rank());
}

// Rank 0 lets go of each Comm 40 rounds after the others.
void lagging_frees(const Comm& world) {
  constexpr int rounds = 150;
  frees_synchronise = true;
  std::vector<Comm> kept(world.rank() == 0 ? 40 : 1);
  for (std::size_t round = 0; round < rounds; ++round) kept[round % kept.size()] = world.split(0);
  if (frees > 3 * (rounds - 40)) std::printf("rank %d has freed nearly all\n", world.rank());
}

const Scenarios with_mpi{{"lagging_frees", lagging_frees},
                         {"synchronising_frees", synchronising_frees},
                         {"rows_and_columns", rows_and_columns},
                         {"own_mpi", own_mpi},
                         {"own_messages", own_messages},
                         {"barrier_during_move", barrier_during_move},
                         {"comm_before_mpi", [] { const Comm world(MPI_COMM_WORLD); }}};

void check_tag(int tag) {
  if (tag <= 32767) return;
  std::printf("the tag %d is more than MPI promises\n", tag);
  PMPI_Abort(MPI_COMM_WORLD, 1);
}

}  // namespace
}  // namespace haloport::test

// Every scenario's messages pass through these, by MPI's profiling interface.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own names
int MPI_Isend(const void* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  haloport::test::check_tag(tag);
  return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Comm_free(MPI_Comm* comm) {
  if (haloport::test::frees_synchronise) {
    PMPI_Barrier(*comm);
    ++haloport::test::frees;
  }
  return PMPI_Comm_free(comm);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  haloport::test::check_tag(tag);
  return PMPI_Irecv(data, count, type, from, tag, comm, request);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
