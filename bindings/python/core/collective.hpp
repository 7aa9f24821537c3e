// Collective calls from Python. Each starts with a rendezvous, which compares the ranks' arguments and is the
// only wait that Ctrl-C can end. A rank that abandons a call can make no more of them on that Comm.
#pragma once

#include "call_lock.hpp"

#include <haloport/internal/rendezvous.hpp>

#include <string>

namespace haloport::python {

/// A Comm's collective calls and its transfers can each get out of step without the other.
enum class CallKind { collective, transfer };

/// Throws if `leave_out_of_step` has been called. Needs a CallLock.
void check_in_step(const Comm& comm, CallKind kind, std::string_view call);
/// Records why later calls might receive an earlier call's data. Needs no CallLock.
void leave_out_of_step(const Comm& comm, CallKind kind, std::string cause);

/// The rendezvous of a collective call. Needs a CallLock.
void meet(const Comm& comm, const detail::CallArguments& arguments, bool call_follows = true);

/// If `comm` is a line of a process grid without a communicator yet, makes that. Needs a CallLock.
void open_line(const Comm& comm, std::string_view call);

class Collective;

/// The CallLock for functions called within `with Collective(...)`. The first one runs the rendezvous.
class CollectiveCallLock {
 public:
  CollectiveCallLock();
  CollectiveCallLock(const CollectiveCallLock&) = delete;
  CollectiveCallLock& operator=(const CollectiveCallLock&) = delete;
  ~CollectiveCallLock();

 private:
  CallLock lock_;
  Collective* collective_;
};

using InCollective = nanobind::call_guard<CollectiveCallLock>;

}  // namespace haloport::python
