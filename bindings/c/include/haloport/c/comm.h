/// \file
/// Sessions, communicators and collectives.
#ifndef HALOPORT_C_COMM_H
#define HALOPORT_C_COMM_H

#include <haloport/c/basics.h>
#include <haloport/same_mpi.h>

/// Starts MPI unless it already runs, and ends it if it started it.
typedef struct haloport_session haloport_session;
/// A group of ranks. Unless a call says otherwise it is collective, with equal counts on all ranks.
typedef struct haloport_comm haloport_comm;
/// A sum in flight.
typedef struct haloport_pending_sum haloport_pending_sum;
/// The messages that a sparse exchange has brought.
typedef struct haloport_messages haloport_messages;
/// A sum that rounds only once, when it is read.
typedef struct haloport_exact_sum haloport_exact_sum;

/// A level of thread support.
typedef int haloport_thread_level;
/// MPI's levels.
enum {
  HALOPORT_THREAD_SINGLE,
  HALOPORT_THREAD_FUNNELED,
  HALOPORT_THREAD_SERIALIZED,
  HALOPORT_THREAD_MULTIPLE
};

/// Options of a session.
typedef struct haloport_session_spec {
  size_t size;                    ///< set by the defaults
  haloport_thread_level threads;  ///< what to ask of MPI
  int unused;
} haloport_session_spec;

/// Funneled.
static inline haloport_session_spec haloport_session_spec_defaults(void) {
  const haloport_session_spec spec = {sizeof spec, HALOPORT_THREAD_FUNNELED, 0};
  return spec;
}

/// Collective over the whole job. `argc`, `argv` and `spec` may be null.
HALOPORT_C_API haloport_status haloport_session_create(int* argc, char*** argv,
                                                       const haloport_session_spec* spec,
                                                       haloport_session** session);
/// All ranks of the job, for as long as the session lasts.
HALOPORT_C_API haloport_status haloport_session_world(const haloport_session* session,
                                                      const haloport_comm** world);
/// Waits for the other ranks. Other handles may be freed before or after it.
HALOPORT_C_API void haloport_session_free(haloport_session* session);

#if HALOPORT_MPI
/// Adopts the ranks of a program that started MPI itself. Haloport talks on its own duplicate.
HALOPORT_C_API haloport_status haloport_comm_from_mpi(MPI_Comm mpi, haloport_comm** comm);
/// These ranks for the caller's own MPI calls, as long as `comm` lives. Do not free it. It is collective on a
/// line from haloport_process_grid_along(), and on no other communicator.
HALOPORT_C_API haloport_status haloport_comm_mpi(const haloport_comm* comm, MPI_Comm* mpi);
#endif

/// The ranks that give the same `group`, ordered by `key` and then by rank. A negative `group` gets null.
HALOPORT_C_API haloport_status haloport_comm_split(const haloport_comm* comm, int group, int key,
                                                   haloport_comm** part);
/// Splits the ranks into `instances` equal, contiguous blocks, as `haloport::Ensemble` does. `instance` gets
/// this rank's block, in each of which a grid has the same boxes, even with `reorder`. `across` may be null,
/// or gets the ranks that have this rank's number in their blocks.
HALOPORT_C_API haloport_status haloport_comm_ensemble(const haloport_comm* comm, int instances,
                                                      haloport_comm** instance, haloport_comm** across);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_comm_free(haloport_comm* comm);

/// This rank's number, from 0. Not collective.
HALOPORT_C_API haloport_status haloport_comm_rank(const haloport_comm* comm, int* rank);
/// The number of ranks. Not collective.
HALOPORT_C_API haloport_status haloport_comm_size(const haloport_comm* comm, int* size);
/// How data travels to a rank. Not collective.
HALOPORT_C_API haloport_status haloport_comm_route(const haloport_comm* comm, int rank,
                                                   haloport_route* route);
/// Why a rank on this node could not be reached through shared memory; else empty. Not collective.
HALOPORT_C_API haloport_status haloport_comm_fallback(const haloport_comm* comm, int rank, const char** text);

/// Makes one of the node's GPUs the calling thread's current one, a different one for each of its ranks while
/// they last. Gives its number, or -1 if there is none.
HALOPORT_C_API haloport_status haloport_use_own_device(const haloport_comm* comm, int* device);

/// Returns when all ranks have called it.
HALOPORT_C_API haloport_status haloport_comm_barrier(const haloport_comm* comm);
/// The same for a long wait: it leaves the core to others, and may return some milliseconds late.
HALOPORT_C_API haloport_status haloport_comm_sleeping_barrier(const haloport_comm* comm);
/// Prints the message and ends the whole job with `status`. Not collective, and `comm` may be null.
HALOPORT_C_API __attribute__((noreturn)) void haloport_comm_abort(const haloport_comm* comm,
                                                                  const char* message, int status);

/// The sum over all ranks, element by element. `in` and `out` are the same data or do not overlap.
HALOPORT_C_API haloport_status haloport_comm_sum(const haloport_comm* comm, haloport_type type, int64_t count,
                                                 const void* in, void* out);
/// The least, likewise. A NaN beats every number.
HALOPORT_C_API haloport_status haloport_comm_min(const haloport_comm* comm, haloport_type type, int64_t count,
                                                 const void* in, void* out);
/// The greatest, likewise.
HALOPORT_C_API haloport_status haloport_comm_max(const haloport_comm* comm, haloport_type type, int64_t count,
                                                 const void* in, void* out);
/// Whether any rank gives true.
HALOPORT_C_API haloport_status haloport_comm_any(const haloport_comm* comm, int value, int* result);
/// Whether all ranks give true.
HALOPORT_C_API haloport_status haloport_comm_all(const haloport_comm* comm, int value, int* result);
/// The sum over the ranks before this one, likewise. Rank 0 gets zeros.
HALOPORT_C_API haloport_status haloport_comm_exclusive_scan(const haloport_comm* comm, haloport_type type,
                                                            int64_t count, const void* in, void* out);
/// Replaces both by the least or greatest of all ranks' values, and its location. A tie goes to the least.
HALOPORT_C_API haloport_status haloport_comm_locate(const haloport_comm* comm, haloport_reduction how,
                                                    double* value, int64_t* location);

/// Starts a sum and returns. `in` may be written at once; `out` must exist until it is finished or cancelled.
HALOPORT_C_API haloport_status haloport_comm_start_sum(const haloport_comm* comm, haloport_type type,
                                                       int64_t count, const void* in, void* out,
                                                       haloport_pending_sum** pending);
/// Writes the result if it is there, without waiting, and tells whether it is written.
HALOPORT_C_API haloport_status haloport_pending_sum_test(haloport_pending_sum* pending, int* done);
/// Waits until the result is written.
HALOPORT_C_API haloport_status haloport_pending_sum_finish(haloport_pending_sum* pending);
/// Gives the result up without waiting, and leaves `out` alone.
HALOPORT_C_API haloport_status haloport_pending_sum_cancel(haloport_pending_sum* pending);
/// Leaves `out` alone from then on. If the sum was neither finished nor cancelled, the next collective call
/// on its communicator fails.
HALOPORT_C_API void haloport_pending_sum_free(haloport_pending_sum* pending);

/// One number: the sum of every floating-point term on every rank, rounded once. Counts may differ.
HALOPORT_C_API haloport_status haloport_comm_exact_sum(const haloport_comm* comm, haloport_type type,
                                                       int64_t count, const void* terms, void* result);
/// The same, of the products of `a` and `b`. If they are complex, `a` is conjugated.
HALOPORT_C_API haloport_status haloport_comm_exact_dot(const haloport_comm* comm, haloport_type type,
                                                       int64_t count, const void* a, const void* b,
                                                       void* result);

/// A sum of zero, for terms that are computed in a loop.
HALOPORT_C_API haloport_status haloport_exact_sum_create(haloport_type type, haloport_exact_sum** sum);
/// Adds terms.
HALOPORT_C_API haloport_status haloport_exact_sum_add(haloport_exact_sum* sum, int64_t count,
                                                      const void* terms);
/// Adds a dot product, without rounding the products.
HALOPORT_C_API haloport_status haloport_exact_sum_add_dot(haloport_exact_sum* sum, int64_t count,
                                                          const void* a, const void* b);
/// The total of all ranks' sums, rounded once. With a null `comm`, this rank's alone.
HALOPORT_C_API haloport_status haloport_exact_sum_value(const haloport_exact_sum* sum,
                                                        const haloport_comm* comm, void* result);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_exact_sum_free(haloport_exact_sum* sum);

/// Gives every rank the root's elements.
HALOPORT_C_API haloport_status haloport_comm_broadcast(const haloport_comm* comm, haloport_type type,
                                                       int64_t count, void* data, int root);
/// Every rank's piece, of any count, in rank order. `all` has room for `capacity` elements. `offsets` may be
/// null, or gets where each rank's piece starts, and then the total.
HALOPORT_C_API haloport_status haloport_comm_all_gather(const haloport_comm* comm, haloport_type type,
                                                        int64_t count, const void* piece, int64_t capacity,
                                                        void* all, int64_t* offsets);
/// The same for the root. Other ranks' `all` and `offsets` are ignored.
HALOPORT_C_API haloport_status haloport_comm_gather(const haloport_comm* comm, haloport_type type,
                                                    int64_t count, const void* piece, int64_t capacity,
                                                    void* all, int64_t* offsets, int root);
/// Deals out the root's `total` elements in rank order: each rank gets its `count`.
HALOPORT_C_API haloport_status haloport_comm_scatter(const haloport_comm* comm, haloport_type type,
                                                     int64_t total, const void* all, int64_t count,
                                                     void* piece, int root);
/// Copies `in` of rank `from` to `out` of rank `to`. Only those two need call it, each with its own pointer.
HALOPORT_C_API haloport_status haloport_comm_transfer(const haloport_comm* comm, int from, int to,
                                                      haloport_type type, int64_t count, const void* in,
                                                      void* out);

/// Sends `count` messages, to ranks that need not know of them. Message i goes to `ranks[i]`, and has the
/// next `counts[i]` elements of `data`.
HALOPORT_C_API haloport_status haloport_comm_sparse_exchange(const haloport_comm* comm, haloport_type type,
                                                             int count, const int* ranks,
                                                             const int64_t* counts, const void* data,
                                                             haloport_messages** received);
/// What came, in the same form and by sender, for as long as `messages` lives.
HALOPORT_C_API haloport_status haloport_messages_contents(const haloport_messages* messages, int* count,
                                                          const int** ranks, const int64_t** counts,
                                                          const void** data);
/// Takes null.
HALOPORT_C_API void haloport_messages_free(haloport_messages* messages);

#endif
