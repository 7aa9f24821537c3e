#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

// A lack of room is found only after the ranks have met, so that it leaves none of them waiting.
void gather_pieces(const Comm& comm, haloport_type type, std::int64_t count, const void* piece,
                   std::int64_t capacity, void* all, std::int64_t* offsets, bool everywhere, int root) {
  with_type(element_of(type), [&]<class T>(T /*zero*/) {
    const std::span mine = elements<const T>(piece, count, "piece");
    const Gathered<T> gathered = everywhere ? comm.all_gather(mine) : comm.gather(mine, root);
    if (gathered.offsets.empty()) return;
    const std::span room = elements<T>(all, capacity, "all");
    if (gathered.values.size() > room.size())
      throw BadArgument("the pieces have " + std::to_string(gathered.values.size()) +
                        " elements, but there is room for " + std::to_string(capacity));
    std::ranges::copy(gathered.values, room.begin());
    if (offsets != nullptr) std::ranges::copy(gathered.offsets, offsets);
  });
}

}  // namespace

haloport_status haloport_session_create(int* argc, char*** argv, const haloport_session_spec* spec,
                                        haloport_session** session) {
  return created(__func__, session, [&] {
    const SessionSpec options = cxx_spec(spec);
    return new haloport_session{argc != nullptr && argv != nullptr ? Session(*argc, *argv, options)
                                                                   : Session(options)};
  });
}

#if HALOPORT_MPI
haloport_status haloport_comm_from_mpi(MPI_Comm mpi, haloport_comm** comm) {
  return created(__func__, comm, [&] { return new haloport_comm{Comm(mpi)}; });
}

haloport_status haloport_comm_mpi(const haloport_comm* comm, MPI_Comm* mpi) {
  return guarded(__func__, [&] { GIVEN(mpi) = GIVEN(comm).mpi(); });
}
#endif

haloport_status haloport_comm_ensemble(const haloport_comm* comm, int instances, haloport_comm** instance,
                                       haloport_comm** across) {
  if (across != nullptr) *across = nullptr;
  return created(__func__, instance, [&] {
    const Ensemble ensemble(GIVEN(comm), instances);
    if (across != nullptr) *across = new haloport_comm{ensemble.across()};
    return new haloport_comm{ensemble.comm()};
  });
}

haloport_status haloport_comm_locate(const haloport_comm* comm, haloport_reduction how, double* value,
                                     int64_t* location) {
  return guarded(__func__, [&] {
    if (CHOICE(how, Reduction::max) == Reduction::sum)
      throw BadArgument("a sum has no location; ask for the min or the max");
    const Located mine{GIVEN(value), GIVEN(location)};
    const Located best = how == HALOPORT_MIN ? GIVEN(comm).min(mine) : GIVEN(comm).max(mine);
    *value = best.value;
    *location = best.location;
  });
}

haloport_status haloport_comm_start_sum(const haloport_comm* comm, haloport_type type, int64_t count,
                                        const void* in, void* out, haloport_pending_sum** pending) {
  return created(__func__, pending, [&] {
    PendingSum sum;
    with_type(element_of(type), [&]<class T>(T /*zero*/) {
      sum = GIVEN(comm).start_sum(elements<const T>(in, count, "in"), elements<T>(out, count, "out"));
    });
    return new haloport_pending_sum{std::move(sum)};
  });
}

haloport_status haloport_comm_all_gather(const haloport_comm* comm, haloport_type type, int64_t count,
                                         const void* piece, int64_t capacity, void* all, int64_t* offsets) {
  return guarded(__func__,
                 [&] { gather_pieces(GIVEN(comm), type, count, piece, capacity, all, offsets, true, 0); });
}

haloport_status haloport_comm_gather(const haloport_comm* comm, haloport_type type, int64_t count,
                                     const void* piece, int64_t capacity, void* all, int64_t* offsets,
                                     int root) {
  return guarded(
      __func__, [&] { gather_pieces(GIVEN(comm), type, count, piece, capacity, all, offsets, false, root); });
}

haloport_status haloport_comm_scatter(const haloport_comm* comm, haloport_type type, int64_t total,
                                      const void* all, int64_t count, void* piece, int root) {
  return guarded(__func__, [&] {
    const std::int64_t dealt = GIVEN(comm).rank() == root ? total : 0;
    with_type(element_of(type), [&]<class T>(T /*zero*/) {
      comm->scatter(elements<const T>(all, dealt, "all"), elements<T>(piece, count, "piece"), root);
    });
  });
}

haloport_status haloport_comm_transfer(const haloport_comm* comm, int from, int to, haloport_type type,
                                       int64_t count, const void* in, void* out) {
  return guarded(__func__, [&] {
    const int rank = GIVEN(comm).rank();
    // The end that is not this rank's is never touched.
    const void* const read = rank == from ? in : out;
    void* const written = rank == to ? out : const_cast<void*>(read);
    const std::int64_t moved = rank == from || rank == to ? count : 0;
    with_type(element_of(type), [&]<class T>(T /*zero*/) {
      comm->transfer(from, to, elements<const T>(read, moved, "in"), elements<T>(written, moved, "out"));
    });
  });
}

haloport_status haloport_comm_sparse_exchange(const haloport_comm* comm, haloport_type type, int count,
                                              const int* ranks, const int64_t* counts, const void* data,
                                              haloport_messages** received) {
  return created(__func__, received, [&] {
    auto came = std::make_unique<haloport_messages>();
    with_type(element_of(type), [&]<class T>(T /*zero*/) {
      const std::span lengths = elements<const std::int64_t>(counts, count, "counts");
      std::vector<std::pair<int, std::span<const T>>> sent;
      const T* next = static_cast<const T*>(data);
      for (const int rank : elements<const int>(ranks, count, "ranks"))
        sent.emplace_back(rank, take_elements(next, lengths[sent.size()], "data"));
      for (const auto& [rank, values] : GIVEN(comm).sparse_exchange(sent)) {
        const std::span bytes = std::as_bytes(std::span(values));
        came->ranks.push_back(rank);
        came->counts.push_back(std::ssize(values));
        came->data.insert(came->data.end(), bytes.begin(), bytes.end());
      }
    });
    return came.release();
  });
}

haloport_status haloport_messages_contents(const haloport_messages* messages, int* count, const int** ranks,
                                           const int64_t** counts, const void** data) {
  return guarded(__func__, [&] {
    GIVEN(count) = static_cast<int>(GIVEN(messages).ranks.size());
    GIVEN(ranks) = messages->ranks.data();
    GIVEN(counts) = messages->counts.data();
    GIVEN(data) = messages->data.data();
  });
}
