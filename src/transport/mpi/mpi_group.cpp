#include "transport/mpi/mpi_group.hpp"

#include "core/text.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/handshake.hpp"
#include "transport/mpi/lifetime.hpp"
#include "transport/mpi/switchboard.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>

namespace haloport::transport {

namespace {

MPI_Op operation(Reduction how) {
  switch (how) {
    case Reduction::min: return MPI_MIN;
    case Reduction::max: return MPI_MAX;
    case Reduction::sum: break;
  }
  return MPI_SUM;
}

class MpiGroup final : public Group {
 public:
  explicit MpiGroup(MPI_Comm comm) : Group(rank_in(comm), size_of(comm)), board_(open_switchboard(comm)) {}

  [[nodiscard]] int world_rank() const override { return rank_in(MPI_COMM_WORLD); }
  [[nodiscard]] int world_size() const override { return size_of(MPI_COMM_WORLD); }

  [[nodiscard]] Switchboard& board() const {
    if (mpi_has_ended()) refuse_after_finalize();
    return *board_;
  }

  void find_node(int node, Describe what) override {
    struct Member {
      int rank;
      int node;
      cpu_set_t cores;
    };
    Member self{.rank = rank(), .node = node, .cores = {}};
    sched_getaffinity(0, sizeof self.cores, &self.cores);

    MPI_Comm host = MPI_COMM_NULL;
    check(MPI_Comm_split_type(board().own(), MPI_COMM_TYPE_SHARED, rank(), MPI_INFO_NULL, &host));
    std::vector<Member> members(static_cast<std::size_t>(size_of(host)));
    complete(
        [&](MPI_Request* request) {
          return MPI_Iallgather(&self, sizeof(Member), MPI_BYTE, members.data(), sizeof(Member), MPI_BYTE,
                                host, request);
        },
        what);
    check(MPI_Comm_free(&host));

    for (const Member& member : members) {
      CPU_OR(&self.cores, &self.cores, &member.cores);
      if (node >= 0 && member.node == node) node_ranks_.push_back(member.rank);
    }
    const int cores = CPU_COUNT(&self.cores);  // 0 on a host with more cores than a cpu_set_t holds
    if (cores > 0 && std::ssize(members) > cores) note_crowded_cores();
  }

  Connections connect(std::span<const EdgeRequest> requests, Describe what) override {
    ++calls_;
    std::vector<Handshake> handshakes;
    handshakes.reserve(requests.size());
    for (const EdgeRequest& request : requests)
      handshakes.emplace_back(board(), request, calls_, role(request.peer));
    {
      const auto lock = control_lock();
      board().reap();
    }
    wait_until(
        [&] {
          const auto lock = control_lock();
          board().mailbox().collect();
          return std::ranges::count_if(handshakes,
                                       [](Handshake& handshake) { return !handshake.advance(); }) == 0;
        },
        what);
    return edges_of(handshakes);
  }

  void all_reduce(std::span<std::uint64_t> values, Reduction how, Describe what) override {
    complete(
        [&](MPI_Request* request) {
          return MPI_Iallreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_UINT64_T,
                                operation(how), board().own(), request);
        },
        what);
  }

  void broadcast(std::span<std::byte> bytes, int root, Describe what) override {
    MPI_Comm comm = board().own();
    const ByteCount size(bytes.size());
    complete(
        [&](MPI_Request* request) {
          return MPI_Ibcast(bytes.data(), size.count(), size.type(), root, comm, request);
        },
        what);
  }

  void all_gather(std::span<std::byte> bytes, Describe what) override {
    MPI_Comm comm = board().own();
    const ByteCount part(bytes.size() / static_cast<std::size_t>(size()));
    complete(
        [&](MPI_Request* request) {
          return MPI_Iallgather(MPI_IN_PLACE, 0, MPI_BYTE, bytes.data(), part.count(), part.type(), comm,
                                request);
        },
        what);
  }

 private:
  [[nodiscard]] Handshake::Role role(int peer) const {
    if (!std::ranges::binary_search(node_ranks_, peer)) return Handshake::Role::remote;
    return rank() < peer ? Handshake::Role::owner : Handshake::Role::guest;
  }

  // Every edge is made before an error is thrown, since each peer expects to hear of its closing.
  static Connections edges_of(std::vector<Handshake>& handshakes) {
    const auto lock = control_lock();
    Connections result;
    std::exception_ptr failure;
    for (Handshake& handshake : handshakes) {
      if (result.fallback.empty()) result.fallback = handshake.fallback();
      try {
        result.edges.push_back(handshake.edge());
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    return result;
  }

  std::shared_ptr<Switchboard> board_;
  std::vector<int> node_ranks_;  // sorted
  std::uint64_t calls_ = 0;
};

void check_adoptable(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (ended != 0) refuse_after_finalize();
  if (started == 0)
    detail::fail("Comm: MPI has not been started; make a haloport::Session, or call MPI_Init, first");
  if (comm == MPI_COMM_NULL)
    detail::fail("Comm: the communicator is MPI_COMM_NULL; make a Comm only on its members");
  int inter = 0;
  check(MPI_Comm_test_inter(comm, &inter));
  if (inter != 0)
    detail::fail("Comm: this is an inter-communicator; merge it with MPI_Intercomm_merge first");
}

}  // namespace

std::unique_ptr<Group> adopt(MPI_Comm comm) {
  check_adoptable(comm);
  // Duplicating blocks inside MPI, so wait here, where we can yield and time out, until all have come.
  complete([&](MPI_Request* request) { return MPI_Ibarrier(comm, request); },
           [] { return "Comm waits for all ranks of the communicator to make it"; });
  return std::make_unique<MpiGroup>(comm);
}

MPI_Comm users_communicator(const Group& group) {
  return static_cast<const MpiGroup&>(group).board().users();
}

}  // namespace haloport::transport
