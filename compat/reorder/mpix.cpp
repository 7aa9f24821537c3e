// Blue Gene's torus and pset functions.
#include "errors.hpp"
#include "job.hpp"

#include <mpix.h>
#include <haloport/route.hpp>

#include <algorithm>
#include <array>

namespace haloport::reorder {

namespace {

constexpr unsigned nowhere = static_cast<unsigned>(-1);

using Xyz = std::array<int, 3>;

const Job& needed_job() {
  if (surveyed() == nullptr) throw Refusal(MPI_ERR_OTHER, not_surveyed);
  return *surveyed();
}

// The machine's nodes on three axes, numbered with z fastest.
struct Box {
  explicit Box(const Machine& machine) : extents{machine.nodes(), 1, 1} {
    const Index shape = machine.shape();
    if (shape.size() > 3) {
      throw Refusal(MPI_ERR_TOPOLOGY, "the machine has " + std::to_string(shape.size()) +
                                          " axes, but a place has only x, y and z; use haloport::Sites");
    }
    std::ranges::transform(shape, extents.begin(), [](std::int64_t n) { return static_cast<int>(n); });
    std::ranges::copy(machine.wraps(), wraps.begin());
  }

  [[nodiscard]] Xyz coords(int node) const {
    return {node / extents[2] / extents[1], node / extents[2] % extents[1], node % extents[2]};
  }

  // -1 outside the box.
  [[nodiscard]] int node_at(const std::array<unsigned, 3>& at) const {
    int node = 0;
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
      if (at[axis] >= static_cast<unsigned>(extents[axis])) return -1;
      node = node * extents[axis] + static_cast<int>(at[axis]);
    }
    return node;
  }

  Xyz extents;
  Xyz wraps{};
};

void refuse_null(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) throw Refusal(MPI_ERR_COMM, "the communicator is MPI_COMM_NULL");
}

unsigned rank_at_place(const char* call, MPI_Comm comm, const std::array<unsigned, 3>& at, unsigned t) {
  unsigned found = nowhere;
  guarded(call, comm, [&] {
    const Job& job = needed_job();
    refuse_null(comm);
    const int node = Box(job.machine).node_at(at);
    if (node < 0 || t >= static_cast<unsigned>(job.machine.slots(node))) return MPI_SUCCESS;
    const int rank = job.machine.rank_at({node, static_cast<int>(t)});
    if (rank == no_rank || rank >= job.size) return MPI_SUCCESS;
    found = static_cast<unsigned>(comm == MPI_COMM_WORLD ? rank
                                                         : translated(MPI_COMM_WORLD, {&rank, 1}, comm)[0]);
    return MPI_SUCCESS;
  });
  return found;
}

void place_of_rank(const char* call, MPI_Comm comm, unsigned rank, const std::array<unsigned*, 4>& out) {
  guarded(call, comm, [&] {
    if (std::ranges::count(out, nullptr) > 0) throw Refusal(MPI_ERR_ARG, "x, y, z or t is a null pointer");
    for (unsigned* const coordinate : out) *coordinate = nowhere;
    const Job& job = needed_job();
    refuse_null(comm);
    int size = 0;
    check(PMPI_Comm_size(comm, &size));
    const auto given = static_cast<int>(rank);
    if (given < 0 || given >= size) {
      throw Refusal(MPI_ERR_RANK, "the rank is " + std::to_string(given) +
                                      ", but the communicator has ranks 0 to " + std::to_string(size - 1));
    }
    const int in_world = comm == MPI_COMM_WORLD ? given : translated(comm, {&given, 1}, MPI_COMM_WORLD)[0];
    if (in_world == MPI_UNDEFINED)
      throw Refusal(MPI_ERR_RANK, "rank " + std::to_string(given) + " belongs to another job's world");
    const Place place = job.machine.place(in_world);
    const Xyz at = Box(job.machine).coords(place.node);
    for (std::size_t axis = 0; axis < at.size(); ++axis) *out[axis] = static_cast<unsigned>(at[axis]);
    *out[3] = static_cast<unsigned>(place.slot);
    return MPI_SUCCESS;
  });
}

void clear(MPI_Comm* comm) {
  if (comm == nullptr) throw Refusal(MPI_ERR_ARG, "the pointer to the new communicator is null");
  *comm = MPI_COMM_NULL;
}

int make_box_comm(const char* call, MPI_Comm* comm) {
  clear(comm);
  const Job& job = needed_job();
  const int nodes = job.machine.nodes();
  int slots = 0;
  for (int rank = 0; rank < job.size; ++rank) slots = std::max(slots, job.machine.place(rank).slot + 1);
  // Callers try this and fall back, so it does not go through the error handler.
  const auto decline = [&](const std::string& why) {
    if (job.rank == 0) say(call, why);
    return MPI_ERR_TOPOLOGY;
  };
  if (job.machine.shape().size() > 3) return decline("the machine has more axes than x, y and z");
  if (std::int64_t{slots} * nodes != job.size) {
    return decline("the job's " + std::to_string(job.size) + " ranks do not fill " + std::to_string(nodes) +
                   " nodes with " + std::to_string(slots) + " each");
  }
  const Box box(job.machine);
  const Place here = job.machine.place(job.rank);
  const auto [x, y, z] = box.coords(here.node);
  const std::array dims{slots, box.extents[2], box.extents[1], box.extents[0]};
  const std::array periods{0, box.wraps[2], box.wraps[1], box.wraps[0]};
  MPI_Comm ordered = MPI_COMM_NULL;
  check(
      PMPI_Comm_split(MPI_COMM_WORLD, 0, ((here.slot * dims[1] + z) * dims[2] + y) * dims[3] + x, &ordered));
  const int code = PMPI_Cart_create(ordered, 4, dims.data(), periods.data(), 0, comm);
  PMPI_Comm_free(&ordered);
  return code;
}

int make_pset_comm(bool same, MPI_Comm* comm) {
  clear(comm);
  const Job& job = needed_job();
  const Place here = job.machine.place(job.rank);
  const int pset = job.machine.pset(here.node);
  int position = 0;
  for (int rank = 0; rank < job.size; ++rank) {
    const Place there = job.machine.place(rank);
    if (std::pair(there.node, there.slot) < std::pair(here.node, here.slot) &&
        job.machine.pset(there.node) == pset)
      ++position;
  }
  return PMPI_Comm_split(MPI_COMM_WORLD, same ? pset : position, same ? position : pset, comm);
}

}  // namespace
}  // namespace haloport::reorder

namespace front = haloport::reorder;

unsigned MPIX_torus2rank(unsigned x, unsigned y, unsigned z, unsigned t) {
  return front::rank_at_place("MPIX_torus2rank", MPI_COMM_WORLD, {x, y, z}, t);
}

unsigned MPIX_Comm_torus2rank(MPI_Comm comm, unsigned x, unsigned y, unsigned z, unsigned t) {
  return front::rank_at_place("MPIX_Comm_torus2rank", comm, {x, y, z}, t);
}

void MPIX_rank2torus(unsigned rank, unsigned* x, unsigned* y, unsigned* z, unsigned* t) {
  front::place_of_rank("MPIX_rank2torus", MPI_COMM_WORLD, rank, {x, y, z, t});
}

void MPIX_Comm_rank2torus(MPI_Comm comm, unsigned rank, unsigned* x, unsigned* y, unsigned* z, unsigned* t) {
  front::place_of_rank("MPIX_Comm_rank2torus", comm, rank, {x, y, z, t});
}

int MPIX_Cart_comm_create(MPI_Comm* comm) {
  constexpr const char* call = "MPIX_Cart_comm_create";
  return front::guarded(call, MPI_COMM_WORLD, [&] { return front::make_box_comm(call, comm); });
}

int MPIX_Pset_same_comm_create(MPI_Comm* comm) {
  return front::guarded("MPIX_Pset_same_comm_create", MPI_COMM_WORLD,
                        [&] { return front::make_pset_comm(true, comm); });
}

int MPIX_Pset_diff_comm_create(MPI_Comm* comm) {
  return front::guarded("MPIX_Pset_diff_comm_create", MPI_COMM_WORLD,
                        [&] { return front::make_pset_comm(false, comm); });
}

#define HALOPORT_PMI_ALIAS(name) \
  extern "C" decltype(MPIX_##name) PMI_##name __attribute__((weak, alias("MPIX_" #name)))

HALOPORT_PMI_ALIAS(torus2rank);
HALOPORT_PMI_ALIAS(Comm_torus2rank);
HALOPORT_PMI_ALIAS(rank2torus);
HALOPORT_PMI_ALIAS(Comm_rank2torus);
HALOPORT_PMI_ALIAS(Cart_comm_create);
HALOPORT_PMI_ALIAS(Pset_same_comm_create);
HALOPORT_PMI_ALIAS(Pset_diff_comm_create);
