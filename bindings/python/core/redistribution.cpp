// Redistributions, gathers and scatters.
#include "core.hpp"

#include <nanobind/stl/variant.h>

namespace haloport::python {

namespace {

using PyRedistribution = Held<Redistribution>;
using FieldOrMatrix = std::variant<PyField*, PyMatrix*>;
using Listed = std::vector<std::optional<FieldOrMatrix>>;

haloport_array* array_in(const std::optional<FieldOrMatrix>& given) {
  if (!given) return nullptr;
  return std::visit([](haloport_array* array) { return array; }, *given);
}

std::vector<haloport_array*> arrays_in(const Listed& given) {
  std::vector<haloport_array*> arrays(given.size());
  std::ranges::transform(given, arrays.begin(), array_in);
  return arrays;
}

std::optional<PyRedistribution> plan_or_run(const Listed& from, const Listed& to,
                                            const RedistributionSpec& spec, bool run) {
  if (!run)
    return unless_empty(Redistribution(bindings::array_list<detail::Sources>(arrays_in(from)),
                                       bindings::array_list<detail::Sources>(arrays_in(to)), spec));
  bindings::with_arrays(array_in(from.at(0)), array_in(to.at(0)),
                        [&](const auto& source, const auto& target) { redistribute(source, target, spec); });
  return std::nullopt;
}

PyPending<PendingMove> start_redistribution(PyRedistribution& plan, const Listed& from, const Listed& to) {
  return held_pending(plan.start(bindings::array_list<detail::Sources>(arrays_in(from)),
                                 bindings::array_list<detail::Targets>(arrays_in(to))));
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
      .def_rw("resize", &RedistributionSpec::resize)
      .def_rw("comm", &RedistributionSpec::comm);
  nb::class_<PyRedistribution>(module, "Redistribution")
      .def("start", start_redistribution, Locked())
      .def(
          "reversed", [](const PyRedistribution& plan) { return *unless_empty(plan.reversed()); }, Locked())
      .def("set_stream", set_stream<PyRedistribution>, Locked());
  module.def("plan_or_run", plan_or_run, InCollective()).def("move_whole", move_whole_array, InCollective());
}

}  // namespace haloport::python
