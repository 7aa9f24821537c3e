#include "collective.hpp"

#include "core.hpp"

#include <array>
#include <atomic>
#include <map>

namespace haloport::python {

namespace {

struct OutOfStep {
  std::atomic<bool> any = false;
  std::mutex mutex;
  std::map<std::weak_ptr<const void>, std::array<std::string, 2>, std::owner_less<>> causes;  // by CallKind
};

OutOfStep& out_of_step() {
  static auto* const once = new OutOfStep;
  return *once;
}

std::string left_halfway(std::string_view call) { return "this rank left " + std::string(call) + " halfway"; }

// The library throws its errors on all ranks or on none.
bool leaves_ranks_in_step(nb::handle error) {
  return nb::isinstance(error, nb::module_::import_("haloport._core").attr("Error"));
}

std::string refusal_text(const std::string& call, nb::handle error) {
  const auto encoded = nb::cast<nb::bytes>(nb::str(error).attr("encode")("utf-8", "replace"));
  const std::string text(encoded.c_str(), encoded.size());
  return text.starts_with(call + ":") ? text : call + ": " + text;
}

template <class Wait>
void wait_in_collective(const Comm& comm, std::string_view call, const Wait& wait) {
  check_in_step(comm, CallKind::collective, call);
  try {
    const detail::Interruptible waits(handle_signals);
    wait();
  } catch (const Interrupted&) {
    leave_out_of_step(comm, CallKind::collective, left_halfway(call));
    throw;
  } catch (const detail::RankHasLeft&) {
    leave_out_of_step(comm, CallKind::collective, left_halfway(call));
    throw;
  }
}

thread_local Collective* innermost = nullptr;

}  // namespace

void check_in_step(const Comm& comm, CallKind kind, std::string_view call) {
  if (!out_of_step().any) return;
  const std::lock_guard lock(out_of_step().mutex);
  const auto entry = out_of_step().causes.find(detail::identity_of(comm));
  if (entry == out_of_step().causes.end()) return;
  const std::string& cause = entry->second.at(static_cast<std::size_t>(kind));
  if (cause.empty()) return;
  throw Error(std::string(call) + ": " + cause + ", so the " +
              (kind == CallKind::collective ? "collective calls" : "transfers") +
              " of this Comm are out of step; end the job, or go on with another Comm");
}

void leave_out_of_step(const Comm& comm, CallKind kind, std::string cause) {
  const std::lock_guard lock(out_of_step().mutex);
  std::string& first = out_of_step().causes[detail::identity_of(comm)].at(static_cast<std::size_t>(kind));
  if (first.empty()) first = std::move(cause);
  out_of_step().any = true;
}

void meet(const Comm& comm, const detail::CallArguments& arguments, bool call_follows) {
  wait_in_collective(comm, arguments.call, [&] { detail::rendezvous(comm, arguments, call_follows); });
}

void open_line(const Comm& comm, std::string_view call) {
  if (detail::is_open(comm)) return;
  wait_in_collective(comm, call, [&] { detail::open_at_rendezvous(comm, call); });
}

// Python's `with` block round a collective call. An exception before the rendezvous is raised on every rank.
// It is written in C++ so that no KeyboardInterrupt can come between its parts.
class Collective {
 public:
  // With `several_steps`, the call counts as unfinished, and keeps other threads out, until the block ends.
  Collective(const PyComm& comm, std::string call, bool several_steps)
      : comm_(comm), arguments_{.call = std::move(call)}, several_steps_(several_steps) {}

  void same(std::string subject, std::string value) {
    arguments_.terms.emplace_back(std::move(subject), std::move(value));
  }

  Collective& enter() {
    outer_ = std::exchange(innermost, this);
    return *this;
  }

  void exit(nb::handle /*type*/, nb::handle error, nb::handle /*traceback*/) {
    innermost = outer_;
    const HeldLock until_the_end = std::move(lock_);
    if (error.is_none()) return rendezvous_done_ ? void() : rendezvous_only();
    if (halfway_ && !leaves_ranks_in_step(error))
      leave_out_of_step(comm_, CallKind::collective, left_halfway(arguments_.call));
    if (rendezvous_done_ || !nb::isinstance(error, PyExc_Exception)) return;
    arguments_.refusal = refusal_text(arguments_.call, error);
    try {
      rendezvous_only();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): this rank raises its own exception
    }
  }

  void begin_step(const CallLock& lock) {
    if (std::exchange(rendezvous_done_, true)) return;
    meet(comm_, arguments_);
    halfway_ = true;
    if (several_steps_) lock_ = lock.extended();
  }

  void end_step() { halfway_ = several_steps_ || std::uncaught_exceptions() > 0; }

  // The rendezvous and the reduction in one call, for single numbers.
  std::vector<double> reduce(Reduction reduction, std::vector<double> values) {
    const CallLock lock;
    rendezvous_done_ = true;
    bool done = false;
    wait_in_collective(comm_, arguments_.call,
                       [&] { done = detail::rendezvous(comm_, arguments_, reduction, values); });
    if (done) return values;
    if (reduction == Reduction::sum) comm_.sum(values);
    if (reduction == Reduction::min) comm_.min(values);
    if (reduction == Reduction::max) comm_.max(values);
    return values;
  }

  void sleep_until_all_come() {
    const CallLock lock;
    rendezvous_done_ = true;
    wait_in_collective(comm_, arguments_.call, [&] {
      detail::sleep_until_all_come(comm_);
      detail::rendezvous(comm_, arguments_, false);
    });
  }

 private:
  void rendezvous_only() {
    const CallLock lock;
    meet(comm_, arguments_, false);
  }

  const PyComm& comm_;
  detail::CallArguments arguments_;
  bool several_steps_;
  bool rendezvous_done_ = false;
  bool halfway_ = false;
  Collective* outer_ = nullptr;
  HeldLock lock_;
};

CollectiveCallLock::CollectiveCallLock() : collective_(innermost) {
  if (collective_ == nullptr) throw std::logic_error("a collective call outside `with Collective(...)`");
  collective_->begin_step(lock_);
}

CollectiveCallLock::~CollectiveCallLock() { collective_->end_step(); }

namespace {

// Python's `with` block round a transfer or a shift.
class Transfer {
 public:
  Transfer(const PyComm& comm, std::string call, bool shift)
      : comm_(comm), call_(std::move(call)), shift_(shift) {}

  std::vector<nb::bytes> swap_notes(const std::vector<int>& peers, const nb::bytes& header) {
    const std::string_view mine(header.c_str(), header.size());
    const std::vector<std::string> theirs = [&] {
      const CallLock lock;
      check_in_step(comm_, CallKind::transfer, call_);
      lock_ = lock.extended();
      const detail::Interruptible waits(handle_signals);
      return detail::rendezvous(comm_, peers, shift_, mine, call_);
    }();
    std::vector<nb::bytes> headers;
    headers.reserve(theirs.size());
    for (const std::string& each : theirs) headers.emplace_back(each.data(), each.size());
    return headers;
  }

  void move(int to, const Array& out, int from, const Array& in) const {
    detail::move_after_rendezvous(comm_, shift_, to, bytes_of(out), from, bytes_of(in));
  }

  void exit(nb::handle /*type*/, nb::handle error, nb::handle /*traceback*/) {
    const HeldLock until_the_end = std::move(lock_);
    if (until_the_end && !error.is_none()) leave_out_of_step(comm_, CallKind::transfer, left_halfway(call_));
  }

 private:
  const PyComm& comm_;
  std::string call_;
  bool shift_;
  HeldLock lock_;
};

}  // namespace

void bind_collective(nb::module_& module) {
  using nb::arg;
  nb::class_<Collective>(module, "Collective")
      .def(nb::init<const PyComm&, std::string, bool>(), arg("comm"), arg("call"),
           arg("several_steps") = false, nb::keep_alive<1, 2>())
      .def("same", &Collective::same)
      .def("reduce", &Collective::reduce)
      .def("sleep_until_all_come", &Collective::sleep_until_all_come)
      .def("__enter__", &Collective::enter, nb::rv_policy::none)
      .def("__exit__", &Collective::exit, arg().none(), arg().none(), arg().none());
  nb::class_<Transfer>(module, "Transfer")
      .def(nb::init<const PyComm&, std::string, bool>(), nb::keep_alive<1, 2>())
      .def("swap_notes", &Transfer::swap_notes)
      .def("move", &Transfer::move, Locked())
      .def(
          "__enter__", [](Transfer* self) { return self; }, nb::rv_policy::none)
      .def("__exit__", &Transfer::exit, arg().none(), arg().none(), arg().none());
  module.def("leave_out_of_step", [](const PyComm& comm, bool transfers, std::string cause) {
    leave_out_of_step(comm, transfers ? CallKind::transfer : CallKind::collective, std::move(cause));
  });
  module.def(
      "tell_ring_of_leaving", [](const PyComm& comm) { detail::tell_ring_of_leaving(comm); }, Locked());
}

}  // namespace haloport::python
