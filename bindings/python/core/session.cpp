// Starting MPI, and ending the job.
#include "core.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <set>
#include <thread>

namespace haloport::python {

namespace {

Session* session = nullptr;
pid_t session_process = 0;
bool has_failed = false;
bool sum_in_flight = false;  // set if MPI has a sum in flight that may never complete

// Runs after the interpreter has ended, so Python's own exit handlers can still use MPI.
void end_session(int status, void* /*nothing*/) {
  if (getpid() != session_process) return;  // a forked child
  if (!lock_permanently()) Comm().abort("Python has ended while one of its threads waits in Haloport");
  struct Failure : std::exception {};
  try {
    // A session that an exception destroys waits only briefly for the others, and then ends the job.
    const std::unique_ptr<Session> ending(session);
    if (status != 0 || has_failed || sum_in_flight) throw Failure();
  } catch (const Failure&) {
    return;
  }
}

void obey_thread_level() {
#if HALOPORT_MPI
  int level = 0;
  int is_main = 0;
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&is_main);
  if (level < MPI_THREAD_SERIALIZED && is_main != 0) admit_only_this_thread();
#endif
}

bool mpi_is_started() {
  int started = 0;
#if HALOPORT_MPI
  MPI_Initialized(&started);
#endif
  return started != 0;
}

#if HALOPORT_MPI
// Adopting a communicator cannot be interrupted, so first wait for all ranks here, where Ctrl-C works.
void rendezvous_before_adopting(MPI_Comm comm) {
  static std::set<MPI_Comm> interrupted;
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized != 0 || !mpi_is_started()) return;
  if (interrupted.contains(comm))
    throw Error(
        "Comm: this rank left an earlier one halfway, so the MPI communicator is out of step; end the job, "
        "or use another");
  try {
    const detail::Interruptible waits(handle_signals);
    detail::rendezvous(comm);
  } catch (const Interrupted&) {
    interrupted.insert(comm);
    throw;
  }
}
#endif

Comm start_session(ThreadLevel threads) {
  if (session == nullptr) {
#if HALOPORT_MPI
    rendezvous_before_adopting(MPI_COMM_WORLD);
#endif
    session = new Session({.threads = threads});
    session_process = getpid();
#ifdef __GLIBC__
    on_exit(end_session, nullptr);
#else
    std::atexit([] { end_session(0, nullptr); });
#endif
    obey_thread_level();
  }
  return session->world();
}

// Python's shutdown may block for ever, on a thread or in a collective exit handler. This sets a deadline.
void fail_within(int seconds, int status) {
  if (std::exchange(has_failed, true)) return;
  std::thread([=] {
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    std::fputs("haloport: this rank has failed, and Python has not ended it, so the job ends\n", stderr);
    std::_Exit(status);
  }).detach();
}

// Fortran's handles are integers in every MPI.
Comm adopt_handle([[maybe_unused]] int handle) {
  Comm comm;
#if HALOPORT_MPI
  rendezvous_before_adopting(MPI_Comm_f2c(handle));
  comm = Comm::from_fortran(handle);
  obey_thread_level();
#endif
  return comm;
}

int handle_of([[maybe_unused]] const PyComm& comm) {
#if HALOPORT_MPI
  open_line(comm, "Comm.mpi");
  return MPI_Comm_c2f(comm.mpi());
#else
  return 0;
#endif
}

}  // namespace

void bind_session(nb::module_& module) {
  module.attr("version") = HALOPORT_VERSION;
  module.attr("has_mpi") = HALOPORT_MPI != 0;
  module.attr("is_open_mpi") = HALOPORT_OPEN_MPI != 0;
  module.attr("mpi_compiler") = HALOPORT_MPI_COMPILER;
  module.attr("has_blas") = HALOPORT_HAS_BLAS != 0;
  module.attr("has_hdf5") = HALOPORT_HAS_HDF5 != 0;
  module.def("start_session", start_session, Locked())
      .def("fail_within", fail_within)
      .def("hurry_at_exit", [] { sum_in_flight = true; })
      .def("mpi_is_started", mpi_is_started)
      .def("adopt", adopt_handle, Locked())
      .def("handle_of", handle_of, Locked())
      .def("abort", [](std::string_view message, int status) { Comm().abort(message, status); })
      .def("under_launcher", under_launcher)
      .def("wall_time", wall_time);
}

}  // namespace haloport::python
