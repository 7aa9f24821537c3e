// Living beside the user's own MPI calls.
#include "support/expect_error.hpp"
#include "support/ranks.hpp"

#include <vector>

namespace haloport::test {
namespace {

TEST(Adoption, KeepsTheOrderOfTheCallersCommunicator) {
  on_ranks({3}, [](const Comm& comm) {
    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(comm.mpi(), 0, -comm.rank(), &reversed);
    const Comm adopted(reversed);
    MPI_Comm_free(&reversed);
    int rank = -1;
    MPI_Comm_rank(adopted.mpi(), &rank);
    EXPECT_EQ(std::pair(adopted.rank(), rank), std::pair(2 - comm.rank(), 2 - comm.rank()));
    EXPECT_EQ(ring<int>(adopted, 1)[1].route(), expected_route(comm.rank(), (comm.rank() + 2) % 3));
  });
}

TEST(Adoption, AWildcardReceiveOfTheCallerGetsNoneOfOurMessages) {
  on_ranks({2}, [](const Comm& comm) {
    int got = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm.mpi(), &request);
    Field<int> u(Grid(comm, {.cells = {8}, .periodic = true}), {.ghosts = 1});
    Halo(u).exchange(u);
    const int mine = 50 + comm.rank();
    MPI_Send(&mine, 1, MPI_INT, 1 - comm.rank(), 1, comm.mpi());
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(got, 51 - comm.rank());
  });
}

TEST(Adoption, TheCallersMessageMovesWhileWeWait) {
  on_ranks({2}, [](const Comm& comm) {
    Ports<int> ports = fan<int>(comm, 1);
    std::vector<int> large(1 << 20, comm.rank() + 1);
    MPI_Request request = MPI_REQUEST_NULL;
    if (comm.rank() == 0) MPI_Irecv(large.data(), 1 << 20, MPI_INT, 1, 0, comm.mpi(), &request);
    // This returns only if rank 0 keeps MPI going from inside `receive`.
    if (comm.rank() == 1) MPI_Ssend(large.data(), 1 << 20, MPI_INT, 0, 0, comm.mpi());
    ports[0].send(0);
    ports[0].receive();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    EXPECT_EQ(large.back(), 2);
  });
}

TEST(Adoption, CommunicatorsDoNotRunOut) {
  on_ranks({2}, [](const Comm& comm) {
    for (int round = 0; round < 1200; ++round) {
      Ports<int> ports = fan<int>(Comm(comm.mpi()), 1);
      ports[0].buffer()[0] = 2 * round + comm.rank();
      ports[0].send(1);
      EXPECT_EQ(ports[0].receive()[0], 2 * round + 1 - comm.rank());
    }
  });
}

TEST(Adoption, RefusesTheNullCommunicator) { EXPECT_REFUSED(Comm(MPI_COMM_NULL), "MPI_COMM_NULL"); }

}  // namespace
}  // namespace haloport::test
