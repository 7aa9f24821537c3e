// Redistributions, gathers and scatters.
#include "core.hpp"

#include <nanobind/stl/variant.h>

namespace haloport::python {

namespace {

using PyRedistribution = Held<Redistribution>;
using FieldOrMatrix = std::variant<PyField*, PyMatrix*>;

const haloport_array* array_in(const std::optional<FieldOrMatrix>& given) {
  if (!given) return nullptr;
  return std::visit([](const haloport_array* array) { return array; }, *given);
}

std::optional<PyRedistribution> plan_or_run(const std::optional<FieldOrMatrix>& from,
                                            const std::optional<FieldOrMatrix>& to,
                                            const RedistributionSpec& spec, bool run) {
  return unless_empty(
      bindings::with_arrays(array_in(from), array_in(to), [&](const auto& source, const auto& target) {
        if (!run) return Redistribution(source, target, spec);
        redistribute(source, target, spec);
        return Redistribution();
      }));
}

PyPending<PendingMove> start_redistribution(PyRedistribution& plan, const std::optional<FieldOrMatrix>& from,
                                            const std::optional<FieldOrMatrix>& to) {
  return held_pending(bindings::with_arrays(
      array_in(from), array_in(to),
      [&](const auto& source, const auto& target) { return plan.start(source, target); }));
}

void move_whole_array(FieldOrMatrix array, const Array& whole, int root, Order order, bool gathering) {
  const detail::PlainArray plain{whole.data(), whole.size(), element_of(whole), root, order};
  bindings::with_array(array_in(array), [&](const auto& given) {
    detail::move_whole(detail::array_ref(given, given.data()), plain, gathering);
  });
}

}  // namespace

void bind_redistribution(nb::module_& module) {
  spec_class<RedistributionSpec>()
      .def_rw("axes", &RedistributionSpec::axes)
      .def_rw("comm", &RedistributionSpec::comm);
  nb::class_<PyRedistribution>(module, "Redistribution")
      .def("start", start_redistribution, Locked())
      .def("set_stream", set_stream<PyRedistribution>, Locked());
  module.def("plan_or_run", plan_or_run, InCollective()).def("move_whole", move_whole_array, InCollective());
}

}  // namespace haloport::python
