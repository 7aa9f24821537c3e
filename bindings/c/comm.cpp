#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

// `in` and `out` as spans of their type.
template <class Use>
auto in_and_out(std::int64_t count, const void* in, void* out, Use use) {
  return
      [=]<class T>(T /*zero*/) { use(elements<const T>(in, count, "in"), elements<T>(out, count, "out")); };
}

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
    const SessionSpec options{
        CHOICE(read_spec(spec, haloport_session_spec_defaults()).threads, ThreadLevel::multiple)};
    return new haloport_session{argc != nullptr && argv != nullptr ? Session(*argc, *argv, options)
                                                                   : Session(options)};
  });
}

haloport_status haloport_session_world(const haloport_session* session, const haloport_comm** world) {
  return guarded(__func__, [&] { GIVEN(world) = &GIVEN(session).world; });
}

void haloport_session_free(haloport_session* session) { delete session; }

#if HALOPORT_MPI
haloport_status haloport_comm_from_mpi(MPI_Comm mpi, haloport_comm** comm) {
  return created(__func__, comm, [&] { return new haloport_comm{Comm(mpi)}; });
}

haloport_status haloport_comm_mpi(const haloport_comm* comm, MPI_Comm* mpi) {
  return guarded(__func__, [&] { GIVEN(mpi) = GIVEN(comm).mpi(); });
}
#endif

haloport_status haloport_comm_split(const haloport_comm* comm, int group, int key, haloport_comm** part) {
  return created(__func__, part, [&] {
    const Comm made = GIVEN(comm).split(group, key);
    return made ? new haloport_comm{made} : nullptr;
  });
}

haloport_status haloport_comm_ensemble(const haloport_comm* comm, int instances, haloport_comm** instance,
                                       haloport_comm** across) {
  if (across != nullptr) *across = nullptr;
  return created(__func__, instance, [&] {
    const Ensemble ensemble(GIVEN(comm), instances);
    if (across != nullptr) *across = new haloport_comm{ensemble.across()};
    return new haloport_comm{ensemble.comm()};
  });
}

void haloport_comm_free(haloport_comm* comm) { delete comm; }

haloport_status haloport_comm_rank(const haloport_comm* comm, int* rank) {
  return guarded(__func__, [&] { GIVEN(rank) = GIVEN(comm).rank(); });
}

haloport_status haloport_comm_size(const haloport_comm* comm, int* size) {
  return guarded(__func__, [&] { GIVEN(size) = GIVEN(comm).size(); });
}

haloport_status haloport_comm_barrier(const haloport_comm* comm) {
  return guarded(__func__, [&] { GIVEN(comm).barrier(); });
}

haloport_status haloport_comm_sleeping_barrier(const haloport_comm* comm) {
  return guarded(__func__, [&] { GIVEN(comm).sleeping_barrier(); });
}

haloport_status haloport_comm_sum(const haloport_comm* comm, haloport_type type, int64_t count,
                                  const void* in, void* out) {
  return guarded(__func__, [&] {
    with_type(element_of(type),
              in_and_out(count, in, out, [&](auto from, auto to) { GIVEN(comm).sum(from, to); }));
  });
}

haloport_status haloport_comm_min(const haloport_comm* comm, haloport_type type, int64_t count,
                                  const void* in, void* out) {
  return guarded(__func__, [&] {
    with_real_type(element_of(type),
                   in_and_out(count, in, out, [&](auto from, auto to) { GIVEN(comm).min(from, to); }));
  });
}

haloport_status haloport_comm_max(const haloport_comm* comm, haloport_type type, int64_t count,
                                  const void* in, void* out) {
  return guarded(__func__, [&] {
    with_real_type(element_of(type),
                   in_and_out(count, in, out, [&](auto from, auto to) { GIVEN(comm).max(from, to); }));
  });
}

haloport_status haloport_comm_exclusive_scan(const haloport_comm* comm, haloport_type type, int64_t count,
                                             const void* in, void* out) {
  return guarded(__func__, [&] {
    with_type(element_of(type),
              in_and_out(count, in, out, [&](auto from, auto to) { GIVEN(comm).exclusive_scan(from, to); }));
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
    with_type(element_of(type),
              in_and_out(count, in, out, [&](auto from, auto to) { sum = GIVEN(comm).start_sum(from, to); }));
    return new haloport_pending_sum{std::move(sum)};
  });
}

haloport_status haloport_pending_sum_test(haloport_pending_sum* pending, int* done) {
  return guarded(__func__, [&] { GIVEN(done) = GIVEN(pending).test(); });
}

haloport_status haloport_pending_sum_finish(haloport_pending_sum* pending) {
  return guarded(__func__, [&] { GIVEN(pending).finish(); });
}

haloport_status haloport_pending_sum_cancel(haloport_pending_sum* pending) {
  return guarded(__func__, [&] { GIVEN(pending).cancel(); });
}

void haloport_pending_sum_free(haloport_pending_sum* pending) { delete pending; }

haloport_status haloport_comm_broadcast(const haloport_comm* comm, haloport_type type, int64_t count,
                                        void* data, int root) {
  return guarded(__func__, [&] {
    with_type(element_of(type),
              [&]<class T>(T /*zero*/) { GIVEN(comm).broadcast(elements<T>(data, count, "data"), root); });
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
    with_type(element_of(type),
              in_and_out(rank == from || rank == to ? count : 0, read, written,
                         [&](auto source, auto target) { comm->transfer(from, to, source, target); }));
  });
}
