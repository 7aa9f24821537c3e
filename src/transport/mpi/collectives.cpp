// Collectives of any length. Long ones are MPI's own.
#include "transport/hang/watchdog.hpp"
#include "transport/mpi/mpi_group.hpp"
#include "transport/mpi/reductions.hpp"

#include <algorithm>
#include <limits>

namespace haloport::transport {

namespace {

// Beyond this, MPI's non-blocking gathers are as fast as its blocking ones.
constexpr std::size_t most_bytes_to_gather_in_rounds = 2048;

// MPI 3 counts in `int`. Every element's size divides this.
constexpr std::size_t most_bytes_a_call = std::size_t{1} << 30;

template <class Call>
void in_parts(std::size_t bytes, std::size_t element, const Call& call) {
  for (std::size_t offset = 0; offset < bytes; offset += most_bytes_a_call) {
    call(offset, static_cast<int>(std::min(bytes - offset, most_bytes_a_call) / element));
  }
}

// The connection manager shares the requests from the start, so this may be dropped at any time, or outlive
// MPI.
class SumInFlight final : public Request {
 public:
  explicit SumInFlight(std::shared_ptr<InFlight> work) : work_(std::move(work)) {}

  bool done() override {
    const auto lock = control_lock();
    return mpi_has_ended() || test_all(work_->requests);  // MPI_Finalize completes them
  }

 private:
  std::shared_ptr<InFlight> work_;
};

}  // namespace

void MpiGroup::barrier(Patience patience, Describe what) {
  if (patience == Patience::eager) return short_collectives(what).barrier();
  complete([&](MPI_Request* request) { return MPI_Ibarrier(manager().own(), request); }, what, patience);
}

void MpiGroup::broadcast(std::span<std::byte> bytes, int root, Describe what) {
  if (is_short(bytes)) return short_collectives(what).broadcast(bytes, root);
  in_parts(bytes.size(), 1, [&](std::size_t offset, int count) {
    collective(MPI_Ibcast, what, &bytes[offset], count, MPI_BYTE, root);
  });
}

void MpiGroup::all_gather(std::span<std::byte> bytes, Describe what) {
  const std::size_t each = bytes.size() / static_cast<std::size_t>(size());
  if (bytes.size() <= most_bytes_to_gather_in_rounds)
    return short_collectives(what).all_gather(bytes,
                                              bytes.subspan(static_cast<std::size_t>(rank()) * each, each));
  const ByteCount part(each);
  collective(MPI_Iallgather, what, MPI_IN_PLACE, 0, MPI_BYTE, bytes.data(), part.count(), part.type());
}

void MpiGroup::all_gather(std::span<std::byte> bytes, std::span<const std::size_t> offsets, Describe what) {
  if (const auto own = static_cast<std::size_t>(rank()); bytes.size() <= most_bytes_to_gather_in_rounds)
    return short_collectives(what).all_gather(bytes,
                                              bytes.subspan(offsets[own], offsets[own + 1] - offsets[own]));
  const bool fits = bytes.size() <= std::numeric_limits<int>::max();
  std::vector<int> counts;
  std::vector<int> starts;
  for (std::size_t rank = 0; rank + 1 < offsets.size(); ++rank) {
    const std::size_t count = offsets[rank + 1] - offsets[rank];
    if (!fits) broadcast(bytes.subspan(offsets[rank], count), static_cast<int>(rank), what);
    counts.push_back(static_cast<int>(count));
    starts.push_back(static_cast<int>(offsets[rank]));
  }
  if (!fits) return;
  collective(MPI_Iallgatherv, what, MPI_IN_PLACE, 0, MPI_BYTE, bytes.data(), counts.data(), starts.data(),
             MPI_BYTE);
}

void MpiGroup::all_reduce(const std::byte* in, std::span<std::byte> out, const detail::Reducer& reducer,
                          Describe what) {
  if (is_short(out)) {
    if (in != out.data()) std::copy_n(in, out.size(), out.begin());
    return short_collectives(what).all_reduce(out, reducer);
  }
  const MpiReduction mpi = mpi_reduction(reducer);
  in_parts(out.size(), reducer.size, [&](std::size_t offset, int count) {
    const void* const source = in == out.data() ? MPI_IN_PLACE : in + offset;
    // MPI's blocking call is the better tuned, but may never yield the core.
    if (must_yield_) return collective(MPI_Iallreduce, what, source, &out[offset], count, mpi.type, mpi.op);
    const BlockingCall watched(what);
    check(MPI_Allreduce(source, &out[offset], count, mpi.type, mpi.op, manager().own()));
  });
}

void MpiGroup::all_reduce_words(std::span<std::uint64_t> words, Reduction how, Describe what) {
  const MpiReduction mpi = mpi_reduction(detail::reducer_for(detail::operand<std::uint64_t>, how));
  collective(MPI_Iallreduce, what, MPI_IN_PLACE, words.data(), static_cast<int>(words.size()), mpi.type,
             mpi.op);
}

void MpiGroup::exclusive_scan(std::span<std::byte> values, const detail::Reducer& reducer, Describe what) {
  if (is_short(values)) return short_collectives(what).exclusive_scan(values, reducer);
  const MpiReduction mpi = mpi_reduction(reducer);
  in_parts(values.size(), reducer.size, [&](std::size_t offset, int count) {
    collective(MPI_Iexscan, what, MPI_IN_PLACE, &values[offset], count, mpi.type, mpi.op);
  });
}

std::unique_ptr<Request> MpiGroup::start_all_reduce(std::shared_ptr<std::byte> values, std::size_t bytes,
                                                    const detail::Reducer& reducer) {
  MPI_Comm comm = manager().own();
  const MpiReduction mpi = mpi_reduction(reducer);
  const auto work = std::make_shared<InFlight>(InFlight{.requests = {}, .memory = std::move(values)});
  in_parts(bytes, reducer.size, [&](std::size_t offset, int count) {
    check(MPI_Iallreduce(MPI_IN_PLACE, work->memory.get() + offset, count, mpi.type, mpi.op, comm,
                         &work->requests.emplace_back()));
  });
  const auto lock = control_lock();
  manager().keep(work);
  return std::make_unique<SumInFlight>(work);
}

}  // namespace haloport::transport
