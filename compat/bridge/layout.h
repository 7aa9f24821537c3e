// What the files of this folder share: the ranks' layout, and the way they fail.
#ifndef HALOPORT_BRIDGE_LAYOUT_H
#define HALOPORT_BRIDGE_LAYOUT_H

#include <haloport.h>

#include <string>
#include <vector>

#include "communicator_mpi.h"

namespace haloport_bridge {

/// Plain numbers answer the questions that Bridge++ asks from every thread, before `init` and after
/// `finalize`.
struct Layout {
  haloport_session* session = nullptr;
  const haloport_comm* everyone = nullptr;
  haloport_grid* lattice = nullptr;
  const haloport_process_grid* processes = nullptr;
  const haloport_comm* instance = nullptr;  ///< `everyone` until `setup`
  MPI_Comm mpi = MPI_COMM_NULL;             ///< the ranks of `instance`

  int world_rank = 0;
  int instance_id = 0;
  int rank = 0;
  int size = 1;
  int axes = 0;
  int dims[HALOPORT_MAX_AXES] = {};
  int coords[HALOPORT_MAX_AXES] = {};
};

Layout& layout();

/// Ends the job, since Bridge++ looks at no status.
[[noreturn]] void fail(const char* call, const std::string& why);
/// The same with the library's message.
[[noreturn]] void fail(const char* call);

/// Gives 0, or fails.
inline int check(const char* call, haloport_status status) {
  if (status != HALOPORT_OK) fail(call);
  return 0;
}

/// The ranks of this instance. Fails outside `init` and `finalize`.
const haloport_comm* ranks(const char* call);
/// Their grid. Fails before `setup` too.
const haloport_process_grid* grid(const char* call);

/// `ipm`, which must be 1 or -1.
int checked_sign(const char* call, int ipm);
/// The size of `count` elements. Fails if that is negative.
std::size_t bytes_of(const char* call, int count, std::size_t element);

/// `given` with its zero and missing entries chosen, for `size` ranks. Fails if there is no such grid.
std::vector<int> choose_grid(const char* call, const std::vector<int>& lattice, std::vector<int> given,
                             int size);

}  // namespace haloport_bridge

#endif
