// Preloaded into tests under MPICH 4, which never yields: with more ranks than cores, each of its blocking
// calls would take many time slices.
#include <dlfcn.h>
#include <sched.h>

extern "C" unsigned ucp_worker_progress(void* worker) {
  // By name, since Python does not load MPI among the global symbols.
  static auto* const real =
      reinterpret_cast<unsigned (*)(void*)>(dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress"));
  const unsigned events = real(worker);
  if (events == 0) sched_yield();
  return events;
}
