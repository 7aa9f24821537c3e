// Halos, for Python and for compiled loops.
#include "core.hpp"
#include "dialects.hpp"

namespace haloport::python {

namespace {

using Fields = std::vector<PyField*>;

class HaloPlan : public haloport_halo {
 public:
  HaloPlan(const HaloSpec& spec, const Fields& fields) : haloport_halo{{Halo(spec, fields)}} {
    for (const PyField* field : fields) numberings_.push_back(field->numbering);
  }

  template <class Call>
  auto waiting(const Call& call) const {
    return waiting(interrupted_, call);
  }
  template <class Call>
  static auto waiting(const std::shared_ptr<bool>& interrupted, const Call& call) {
    return unless_out_of_step(
        *interrupted,
        "Halo: an exchange was interrupted, so this plan is out of step; make a new Halo on every rank",
        call);
  }

  void exchange_fields(std::span<PyField* const> fields) {
    check_numberings(fields);
    waiting([&] { exchange(fields); });
  }

  // An exchange, or with `how` an accumulation or a combination.
  PendingExchange start_fields(std::optional<Reduction> how, std::span<PyField* const> fields,
                               bool combines = false) {
    check_numberings(fields);
    if (how && combines) return waiting([&] { return Halo::start_combine(*how, fields); });
    return waiting([&] { return how ? Halo::start_accumulate(*how, fields) : Halo::start(fields); });
  }

  [[nodiscard]] const std::shared_ptr<bool>& interrupted() const { return interrupted_; }

 private:
  void check_numberings(std::span<PyField* const> fields) const {
    for (std::size_t i = 0; i < std::min(fields.size(), numberings_.size()); ++i) {
      if (fields[i] != nullptr && fields[i]->numbering != numberings_[i]) {
        throw Error(
            "Halo: the dimensions of components of field " + std::to_string(i) +
            " lie in memory in another order than the plan's; store them alike, or make another Halo");
      }
    }
  }

  std::vector<std::string> numberings_;
  std::shared_ptr<bool> interrupted_ = std::make_shared<bool>(false);
};

using PyHalo = Held<HaloPlan>;

struct ExchangeInFlight : PendingExchange {
  void finish() {
    HaloPlan::waiting(interrupted, [&] { PendingExchange::finish(); });
  }

  std::shared_ptr<bool> interrupted;
};

using PyPendingExchange = PyPending<ExchangeInFlight>;

PyHalo make_halo(const HaloSpec& spec, const Fields& fields) { return PyHalo({spec, fields}); }

PyPendingExchange start_halo(PyHalo& halo, std::optional<Reduction> how, const Fields& fields,
                             bool combines) {
  return held_pending(ExchangeInFlight{halo.start_fields(how, fields, combines), halo.interrupted()});
}

template <class Plan>
std::pair<LocalBox, std::vector<LocalBox>> interior_and_rims(const Plan& plan,
                                                             std::optional<std::ptrdiff_t> block) {
  const auto number = static_cast<std::size_t>(block.value_or(0));
  const LocalBox interior = block ? plan.interior(number) : plan.interior();
  const std::span rims = block ? plan.rims(number) : plan.rims();
  return {interior, {rims.begin(), rims.end()}};
}

LentList entries_of(const PyHalo& halo, bool on_rim) {
  return lent_list(on_rim ? halo.rim_entries() : halo.interior_entries(), nb::find(halo));
}

// As in haloport/numba.py.
enum class CompiledCall {
  exchange,
  start,
  accumulate,
  start_accumulate,
  combine,
  start_combine,
  test,
  finish,
  cancel,
  leave
};
enum CompiledResult { not_done, done, failed, interrupted };

// Compiled code cannot carry an exception, so it waits here until that code has returned to Python.
thread_local std::string compiled_failure;
Interrupted* compiled_interruption = nullptr;  // only the main thread is interrupted

bool run_compiled(CompiledCall call, PyHalo& halo, Reduction how, std::span<PyField* const> fields) {
  // The compiled function returns. What it has started can never be finished, and its fields may be freed.
  if (call == CompiledCall::leave) {
    detail::stop_advancing(halo.pending);
    return true;
  }
  const CallLock lock;
  switch (call) {
    case CompiledCall::exchange: halo.exchange_fields(fields); break;
    case CompiledCall::start: halo.pending = halo.start_fields({}, fields); break;
    case CompiledCall::start_accumulate: halo.pending = halo.start_fields(how, fields); break;
    case CompiledCall::start_combine: halo.pending = halo.start_fields(how, fields, true); break;
    case CompiledCall::accumulate:
    case CompiledCall::combine:
      halo.pending = halo.start_fields(how, fields, call == CompiledCall::combine);
      [[fallthrough]];
    case CompiledCall::finish: halo.waiting([&] { halo.pending.finish(); }); break;
    case CompiledCall::test: return halo.waiting([&] { return halo.pending.test(); });
    case CompiledCall::cancel: halo.pending.cancel(); break;
    case CompiledCall::leave: break;
  }
  return true;
}

int compiled_call(CompiledCall call, PyHalo* halo, int how, int count, PyField* const* fields) noexcept {
  try {
    return run_compiled(call, *halo, static_cast<Reduction>(how), {fields, static_cast<std::size_t>(count)})
               ? done
               : not_done;
  } catch (Interrupted& interruption) {
    delete std::exchange(compiled_interruption, new (std::nothrow) Interrupted(std::move(interruption)));
    return interrupted;
  } catch (const Error& error) {
    compiled_failure = bindings::in_python(error.cause());
  } catch (const std::exception& error) {
    compiled_failure = std::string("Halo: ") + error.what();
  }
  return failed;
}

void raise_compiled_interruption() {
  const std::unique_ptr<Interrupted> kept(std::exchange(compiled_interruption, nullptr));
  if (kept) throw std::move(*kept);  // NOLINT(misc-throw-by-value-catch-by-reference)
}

}  // namespace

void bind_halo(nb::module_& module) {
  module.attr("compiled_call") = reinterpret_cast<std::uintptr_t>(&compiled_call);
  module.def("compiled_failure", [] { return compiled_failure; })
      .def("raise_compiled_interruption", raise_compiled_interruption);
  bind_pending<ExchangeInFlight>(module, "PendingExchange")
      .def(
          "interior_and_rims",
          [](const PyPendingExchange& pending, std::optional<std::ptrdiff_t> block) {
            return interior_and_rims(*pending, block);
          },
          Locked());
  spec_class<HaloSpec>()
      .def_rw("axes", &HaloSpec::axes)
      .def_rw("layers", &HaloSpec::layers)
      .def_rw("components", &HaloSpec::components);
  nb::class_<HaloPeer>(module, "HaloPeer")
      .def_ro("rank", &HaloPeer::rank)
      .def_ro("route", &HaloPeer::route)
      .def_ro("bytes_sent", &HaloPeer::bytes_sent)
      .def_ro("bytes_received", &HaloPeer::bytes_received);
  nb::class_<PyHalo>(module, "Halo")
      .def_static("make", make_halo, InCollective())
      .def("address", [](PyHalo& halo) { return reinterpret_cast<std::uintptr_t>(&halo); })
      .def(
          "exchange", [](PyHalo& halo, const Fields& fields) { halo.exchange_fields(fields); }, Locked())
      .def(
          "exchange_one",
          [](PyHalo& halo, PyField* field) {
            halo.exchange_fields({&field, 1});
          },
          Locked())
      .def("start", start_halo, Locked())
      .def(
          "interior_and_rims",
          [](const PyHalo& halo, std::optional<std::ptrdiff_t> block) {
            return interior_and_rims<Halo>(halo, block);
          },
          Locked())
      .def("entries", entries_of)
      .def("set_stream", set_stream<PyHalo>, Locked())
      .def("peers", &Halo::peers, Locked())
      .def("describe", &Halo::describe, Locked());
}

}  // namespace haloport::python
