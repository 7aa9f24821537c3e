#include "packed_particles.hpp"

namespace haloport::bench {

PackedMigration::PackedMigration(const Comm& comm, std::size_t capacity) : comm_(comm) {
  out_.fill(std::vector<Record>(capacity));
  in_ = out_;
}

void PackedMigration::migrate(Swarm& swarm) {
  const int ranks = comm_.size();
  const std::array peers{(comm_.rank() + ranks - 1) % ranks, (comm_.rank() + 1) % ranks};
  const std::size_t messages = peers[0] == peers[1] ? 1 : 2;
  MPI_Comm mpi = comm_.mpi();
  std::array<MPI_Request, 4> requests{};
  requests.fill(MPI_REQUEST_NULL);
  for (std::size_t side = 0; side < messages; ++side)
    MPI_Irecv(in_[side].data(), static_cast<int>(in_[side].size() * sizeof(Record)), MPI_BYTE, peers[side], 0,
              mpi, &requests[side]);

  const double low = comm_.rank();
  std::array next{out_[0].data(), out_[1].data()};
  Triple* const x = swarm.x.data();
  std::size_t count = swarm.x.size();
  for (std::size_t i = 0; i < count;) {
    for (std::size_t axis = 1; axis < 3; ++axis) {
      if (x[i][axis] < 0) x[i][axis] += 1;
      if (x[i][axis] >= 1) x[i][axis] -= 1;
    }
    if (x[i][0] >= low && x[i][0] < low + 1) {
      ++i;
      continue;
    }
    Record& record = *next[x[i][0] < low ? 0 : messages - 1]++ = {x[i], swarm.v[i], swarm.id[i]};
    record.x[0] += record.x[0] < 0 ? ranks : record.x[0] >= ranks ? -ranks : 0;
    x[i] = x[--count];
    swarm.v[i] = swarm.v[count];
    swarm.id[i] = swarm.id[count];
  }

  for (std::size_t side = 0; side < messages; ++side)
    MPI_Isend(out_[side].data(),
              static_cast<int>(next[side] - out_[side].data()) * static_cast<int>(sizeof(Record)), MPI_BYTE,
              peers[side], 0, mpi, &requests[2 + side]);
  std::array<MPI_Status, 4> statuses{};
  MPI_Waitall(4, requests.data(), statuses.data());
  for (std::size_t side = 0; side < messages; ++side) {
    int bytes = 0;
    MPI_Get_count(&statuses[side], MPI_BYTE, &bytes);
    const std::size_t arrived = static_cast<std::size_t>(bytes) / sizeof(Record);
    swarm.x.resize(count + arrived);
    swarm.v.resize(count + arrived);
    swarm.id.resize(count + arrived);
    for (const Record& record : std::span(in_[side]).first(arrived)) {
      swarm.x[count] = record.x;
      swarm.v[count] = record.v;
      swarm.id[count++] = record.id;
    }
  }
}

int PackedGhosts::neighbour(std::size_t side) const {
  return (comm_.rank() + (side == 0 ? comm_.size() - 1 : 1)) % comm_.size();
}

PackedGhosts::PackedGhosts(const Comm& comm, double reach, std::vector<Triple>& x) : comm_(comm) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t count = x.size();
    const int slab = axis == 0 ? comm.rank() : 0;
    const int slabs = axis == 0 ? comm.size() : 1;
    for (std::size_t side = 0; side < 2; ++side) {
      Swap& swap = swaps_[axis][side];
      for (std::size_t i = 0; i < count; ++i) {
        if (side == 0 ? x[i][axis] < slab + reach : x[i][axis] >= slab + 1 - reach)
          swap.sent.push_back(static_cast<int>(i));
      }
      swap.shift[axis] = side == 0 ? (slab == 0 ? slabs : 0) : slab == slabs - 1 ? -slabs : 0;
      swap.received = static_cast<int>(swap.sent.size());
      if (axis == 0) {
        swap.buffer.resize(swap.sent.size());
        MPI_Sendrecv_replace(&swap.received, 1, MPI_INT, neighbour(side), 0, neighbour(1 - side), 0,
                             comm.mpi(), MPI_STATUS_IGNORE);
      }
      swap.first = x.size();
      x.resize(x.size() + static_cast<std::size_t>(swap.received));
    }
    forward(axis, x);
  }
}

void PackedGhosts::forward(std::size_t axis, std::vector<Triple>& x) {
  std::array<MPI_Request, 4> requests{};
  for (std::size_t side = 0; side < 2 && axis == 0; ++side)
    MPI_Irecv(x.data() + swaps_[0][side].first, 3 * swaps_[0][side].received, MPI_DOUBLE, neighbour(1 - side),
              static_cast<int>(side), comm_.mpi(), &requests[side]);
  for (std::size_t side = 0; side < 2; ++side) {
    Swap& swap = swaps_[axis][side];
    const Triple shift = swap.shift;
    Triple* next = axis == 0 ? swap.buffer.data() : x.data() + swap.first;
    for (const int i : swap.sent) {
      const Triple& point = x[static_cast<std::size_t>(i)];
      *next++ = {point[0] + shift[0], point[1] + shift[1], point[2] + shift[2]};
    }
    if (axis == 0)
      MPI_Isend(swap.buffer.data(), 3 * static_cast<int>(swap.sent.size()), MPI_DOUBLE, neighbour(side),
                static_cast<int>(side), comm_.mpi(), &requests[2 + side]);
  }
  if (axis == 0) MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
}

void PackedGhosts::exchange_positions(std::vector<Triple>& x) {
  for (std::size_t axis = 0; axis < 3; ++axis) forward(axis, x);
}

void PackedGhosts::accumulate(std::vector<Triple>& force) {
  for (std::size_t axis = 3; axis-- > 0;) {
    std::array<MPI_Request, 4> requests{};
    for (std::size_t side = 0; side < 2 && axis == 0; ++side) {
      Swap& swap = swaps_[0][side];
      MPI_Irecv(swap.buffer.data(), 3 * static_cast<int>(swap.sent.size()), MPI_DOUBLE, neighbour(side),
                static_cast<int>(side), comm_.mpi(), &requests[side]);
      MPI_Isend(force.data() + swap.first, 3 * swap.received, MPI_DOUBLE, neighbour(1 - side),
                static_cast<int>(side), comm_.mpi(), &requests[2 + side]);
    }
    if (axis == 0) MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    for (const Swap& swap : swaps_[axis]) {
      const Triple* next = axis == 0 ? swap.buffer.data() : force.data() + swap.first;
      for (const int i : swap.sent) {
        const Triple term = *next++;
        Triple& sum = force[static_cast<std::size_t>(i)];
        sum = {sum[0] + term[0], sum[1] + term[1], sum[2] + term[2]};
      }
    }
  }
}

}  // namespace haloport::bench
