// Making groups, and edges within them.
#include "transport/mpi/mpi_group.hpp"

#include "core/crowded_cores.hpp"
#include "core/text.hpp"
#include "transport/channel/mpi_channel.hpp"
#include "transport/hang/wait_query.hpp"
#include "transport/hang/watchdog.hpp"
#include "transport/mpi/adopt.hpp"
#include "transport/mpi/communicators.hpp"
#include "transport/mpi/handshake.hpp"

#include <sched.h>

#include <algorithm>
#include <exception>

namespace haloport::transport {

namespace {

void check_running() {
  check_mpi_family();
  int started = 0;
  int finalized = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalized);
  if (finalized != 0) refuse_after_finalize();
  if (started == 0)
    detail::fail("Comm: MPI has not been started; make a haloport::Session, or call MPI_Init, first");
}

void check_adoptable(MPI_Comm comm) {
  check_running();
  if (comm == MPI_COMM_NULL)
    detail::fail("Comm: the communicator is MPI_COMM_NULL; make a Comm only on its members");
  int inter = 0;
  check(MPI_Comm_test_inter(comm, &inter));
  if (inter != 0)
    detail::fail("Comm: this is an inter-communicator; merge it with MPI_Intercomm_merge first");
}

MPI_Comm duplicate(MPI_Comm comm, Describe what) {
  const BlockingCall watched(what);
  MPI_Comm copy = MPI_COMM_NULL;
  check(MPI_Comm_dup(comm, &copy));
  return copy;
}

// Every edge is made before an error is thrown, since each peer expects to hear of its closing. Needs
// `control_lock()`.
Connections edges_of(std::vector<Handshake>& handshakes) {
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

}  // namespace

std::unique_ptr<Group> adopt(MPI_Comm comm) {
  check_adoptable(comm);
  const auto what = [size = size_of(comm)] {
    return Wait{.call = "Comm",
                .detail = detail::concat("all ", size, " of the MPI communicator make it together")};
  };
  // Duplicating blocks inside MPI, so wait here, where we can yield, until all have come.
  open_query_comm(comm, what);
  MPI_Comm own = duplicate(comm, what);
  free_unused_communicators(own, what);
  return std::make_unique<MpiGroup>(own, duplicate(comm, what), what);
}

MPI_Comm from_fortran(MPI_Fint handle) {
  check_running();
  MPI_Comm comm = MPI_Comm_f2c(handle);
  if (comm == MPI_Comm{}) detail::fail("Comm: ", handle, " is not the handle of a communicator of this MPI");
  return comm;
}

MPI_Comm users_communicator(const Group& group) {
  return static_cast<const MpiGroup&>(group).manager().users();
}

std::unique_ptr<Group> MpiGroup::split(int colour, int key, bool for_users, Describe what) {
  free_unused_communicators(manager().own(), what);  // the ranks meet in this, before they block in MPI
  MPI_Comm part = MPI_COMM_NULL;
  {
    const BlockingCall watched(what);
    check(MPI_Comm_split(manager().own(), colour < 0 ? MPI_UNDEFINED : colour, key, &part));
  }
  return part != MPI_COMM_NULL ? group_on(part, for_users, what) : nullptr;
}

std::unique_ptr<Group> MpiGroup::group_on(MPI_Comm part, bool for_users, Describe what) {
  MPI_Comm users = for_users ? duplicate(part, what) : MPI_COMM_NULL;
  if (for_users) {  // they keep their own error handler
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    check(MPI_Comm_get_errhandler(manager().users(), &handler));
    check(MPI_Comm_set_errhandler(users, handler));
    check(MPI_Errhandler_free(&handler));
  }
  auto group = std::make_unique<MpiGroup>(part, users, what);
  group->must_yield_ = must_yield_;
  return group;
}

void MpiGroup::find_node(int node, bool shares_memory, Describe what) {
  struct Member {
    int rank;
    int node;
    bool shares_memory;
    cpu_set_t cores;
  };
  Member self{.rank = rank(), .node = node, .shares_memory = shares_memory, .cores = {}};
  sched_getaffinity(0, sizeof self.cores, &self.cores);

  MPI_Comm host = MPI_COMM_NULL;
  {
    const BlockingCall watched(what);
    check(MPI_Comm_split_type(manager().own(), MPI_COMM_TYPE_SHARED, rank(), MPI_INFO_NULL, &host));
  }
  std::vector<Member> members(static_cast<std::size_t>(size_of(host)));
  const auto gather = [&](MPI_Request* request) {
    return MPI_Iallgather(&self, sizeof(Member), MPI_BYTE, members.data(), sizeof(Member), MPI_BYTE, host,
                          request);
  };
  complete(gather, what);
  check(MPI_Comm_free(&host));

  set_first_on_host(members.front().rank);
  node_ranks_.clear();
  for (const Member& member : members) {
    CPU_OR(&self.cores, &self.cores, &member.cores);
    if (member.node != node) continue;
    near_ranks_.push_back(member.rank);
    if (member.rank == rank() || (shares_memory && member.shares_memory)) node_ranks_.push_back(member.rank);
  }
  const int cores = CPU_COUNT(&self.cores);  // 0 on a host with more cores than a cpu_set_t holds
  if (cores > 0 && std::ssize(members) > cores) detail::crowded_cores = true;
  std::uint64_t anywhere = detail::cores_are_crowded() ? 1 : 0;
  all_reduce_words({&anywhere, 1}, Reduction::max, what);
  must_yield_ = anywhere != 0;
}

bool MpiGroup::on_node(int peer) const { return std::ranges::binary_search(node_ranks_, peer); }

bool MpiGroup::on_another_node(int peer) const { return !std::ranges::binary_search(near_ranks_, peer); }

Route MpiGroup::route_to(int peer) const {
  if (peer == rank()) return Route::self;
  const auto lock = control_lock();
  return on_node(peer) && !unshared_.contains(peer) ? Route::shared_memory : Route::mpi;
}

std::string MpiGroup::fallback_to(int peer) const {
  const auto lock = control_lock();
  return unshared_.contains(peer) ? unshared_.at(peer) : "";
}

int MpiGroup::world_rank_of(int rank) const {
  const auto lock = control_lock();
  const auto [entry, is_new] = world_ranks_.try_emplace(rank);
  if (is_new) entry->second = in_world(manager().own(), {rank}).front();
  return entry->second;
}

Connections MpiGroup::connect(std::span<const EdgeRequest> requests, Meeting meeting, Describe what) {
  const std::uint64_t call = meeting == Meeting::whole_group ? ++calls_ : 0;
  std::vector<Handshake> handshakes;
  handshakes.reserve(requests.size());
  for (const EdgeRequest& request : requests) {
    using Role = Handshake::Role;
    const Role role = !on_node(request.peer)  ? Role::remote
                      : rank() < request.peer ? Role::owner
                                              : Role::peer;
    handshakes.emplace_back(manager(), request, call, role, Handshake::Otherwise::edge);
  }
  {
    const auto lock = control_lock();
    manager().reap();
  }
  // Channels may hold offers that nobody answers for a long time, so those do not count.
  const int limit = Segment::on_offer() + most_segments_on_offer;
  const auto all_over = [&] {
    const auto lock = control_lock();
    manager().mailbox().collect();
    bool over = true;
    for (Handshake& handshake : handshakes) over &= handshake.advance(Segment::on_offer() < limit);
    return over;
  };
  wait_until(all_over, what);

  const auto lock = control_lock();
  for (std::size_t i = 0; i < requests.size(); ++i) {
    unshared_.erase(requests[i].peer);
    if (!handshakes[i].fallback().empty()) unshared_[requests[i].peer] = handshakes[i].fallback();
  }
  return edges_of(handshakes);
}

void MpiGroup::allow_channels(int peer) {
  const auto lock = control_lock();
  manager().channels().allow(peer);
}

std::unique_ptr<ChannelEnd> MpiGroup::open_channel(const ChannelRequest& request) {
  const auto lock = control_lock();
  manager().reap();
  return std::make_unique<MpiChannel>(*this, manager_, request, on_node(request.peer));
}

}  // namespace haloport::transport
