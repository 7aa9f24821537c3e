// Calls that ranks make together. Each opens with a rendezvous, which compares the ranks' arguments and is
// the only wait that Ctrl-C ends. A rank that leaves one halfway can make no more of them on that Comm.
#pragma once

#include "call_lock.hpp"

#include <haloport/rendezvous.hpp>

#include <string>

namespace haloport::python {

/// A Comm's collective calls and its transfers keep step apart from each other.
enum class CallKind { collective, transfer };

/// Throws if `leave_out_of_step` has been called. Within a turn.
void check_in_step(const Comm& comm, CallKind kind, std::string_view call);
/// Notes why later calls might take an earlier one's data. It needs no turn.
void leave_out_of_step(const Comm& comm, CallKind kind, std::string cause);

/// The rendezvous of a collective call. Within a turn.
void meet(const Comm& comm, const detail::CallArguments& arguments, bool call_follows = true);

/// For a call that waits for no other rank, unless `comm` is a line that has yet to open. Within a turn.
void open_line(const Comm& comm, std::string_view call);

class Collective;

/// The turn of a function that Python calls within `with Collective(...)`. The first begins with the
/// rendezvous.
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
