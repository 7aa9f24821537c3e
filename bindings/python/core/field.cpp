#include "array_layout.hpp"
#include "core.hpp"

#include <nanobind/stl/variant.h>

namespace haloport::python {

namespace {

using GridOrMap = std::variant<PyGrid*, PyIndexMap*>;

template <class Use>
auto visit_domain(const GridOrMap& on, const Use& use) {
  return on.index() == 0 ? use(static_cast<const Grid&>(*std::get<0>(on)))
                         : use(static_cast<const IndexMap&>(*std::get<1>(on)));
}

PyField field_on(const GridOrMap& on, const ElementType& element, void* data,
                 const bindings::ArrayLayout& layout, const FieldSpec& spec, std::string numbering) {
  return PyField(
      {visit_domain(
           on, [&](const auto& grid) { return bindings::field_on_array(grid, element, data, layout, spec); }),
       std::move(numbering)});
}

// The callback stores only its field's key. The library copies and destroys it without the GIL, and a Python
// reference would hide a cycle from the garbage collector.
Wall python_callback(const Array& like, std::int64_t key) {
  const auto call = [key](const AnyField& /*field*/, const LocalBox& box, int axis, Side side) {
    const nb::gil_scoped_acquire gil;
    nb::module_::import_("haloport._field").attr("fill_wall")(key, box, axis, side);
  };
  return {.kind = Wall::Kind::callback, .element = element_of(like), .call = call};
}

Wall constant_wall(const Array& values) {
  const std::span bytes = bytes_of(values);
  return {
      .kind = Wall::Kind::constant, .element = element_of(values), .values = {bytes.begin(), bytes.end()}};
}

void set_walls(FieldSpec& spec, Side side, std::vector<Wall> rules, bool bare) {
  Walls::OneSide& walls = side == Side::low ? spec.walls.low : spec.walls.high;
  walls.rules = std::move(rules);
  walls.bare = bare;
}

void bind_field_spec(nb::module_& module) {
  nb::enum_<Wall::About>(module, "About")
      .value("face", Wall::About::face)
      .value("centre", Wall::About::centre);
  nb::class_<Wall>(module, "Wall")
      .def_static("none", Wall::none)
      .def_static("constant", constant_wall)
      .def_static("edge", Wall::edge)
      .def_static("mirror", nb::overload_cast<std::vector<int>, Wall::About>(Wall::mirror))
      .def_static("callback", python_callback)
      .def_static("carried", Wall::carried);
  spec_class<FieldSpec>()
      .def_rw("ghosts", &FieldSpec::ghosts)
      .def("without_rules",
           [](const FieldSpec& spec) {
             return FieldSpec{.ghosts = spec.ghosts,
                              .staggered = spec.staggered,
                              .owned_face = spec.owned_face,
                              .missing = spec.missing};
           })
      .def("set_walls", set_walls)
      .def("set_factors",
           [](FieldSpec& spec, std::vector<std::complex<double>> factors, bool bare) {
             spec.factors = std::move(factors);
             spec.factors.bare = bare;
           })
      .def("stored_extents", [](const FieldSpec& spec, const GridOrMap& on) {
        return visit_domain(on,
                            [&](const auto& grid) { return Index(bindings::stored_extents(grid, spec)); });
      });
}

PyField make_field(const GridOrMap& grid, const Array& array, int components_at, const FieldSpec& spec,
                   std::string numbering) {
  const bindings::ArrayLayout layout{{array.shape_ptr(), array.shape_ptr() + array.ndim()},
                                     {array.stride_ptr(), array.stride_ptr() + array.ndim()},
                                     components_at};
  return field_on(grid, element_of(array), data_of(array), layout, spec, std::move(numbering));
}

// For an array with `__cuda_array_interface__`.
PyField make_field_at(const GridOrMap& grid, const Array& like, std::uintptr_t address,
                      std::vector<std::int64_t> shape, std::vector<std::int64_t> strides, int components_at,
                      FieldSpec spec, std::string numbering) {
  if (spec.memory == Memory::automatic) spec.memory = Memory::device;
  void* const data = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  return field_on(grid, element_of(like), data, {std::move(shape), std::move(strides), components_at}, spec,
                  std::move(numbering));
}

// `host` has the field's `size()`.
void copy_storage(const PyField& field, const Array& host, bool to_device) {
  if (host.size() == 0) return;
  detail::copy_with_device(to_device ? field.data() : data_of(host), to_device ? host.data() : field.data(),
                           host.nbytes(), field.residence());
}

template <auto Reduce, class... Fields>
constexpr auto reduce_fields =
    [](const Fields&... fields, const Array& out) { check(Reduce(&fields..., data_of(out))); };

void sum_field_along(const PyField& field, const std::vector<int>& axes, const Array& out) {
  check(haloport_field_exact_sum_along(&field, static_cast<int>(axes.size()), axes.data(), count_of(out),
                                       data_of(out), HALOPORT_ROW_MAJOR));
}

}  // namespace

void bind_field(nb::module_& module) {
  bind_field_spec(module);
  nb::class_<PyField>(module, "Field")
      .def_static("make", make_field)
      .def_static("make_at", make_field_at)
      .def("copy_storage", copy_storage, Locked())
      .def("size", &FieldBase::size)
      .def("memory", &FieldBase::memory)
      .def("address", [](const PyField& field) { return reinterpret_cast<std::uintptr_t>(&field); })
      .def("local", nb::overload_cast<>(&FieldBase::local, nb::const_))
      .def("local_in", nb::overload_cast<const LocalBox&>(&FieldBase::local, nb::const_))
      .def("domain", &FieldBase::domain)
      .def("with_ghosts", &FieldBase::with_ghosts)
      .def("sum", reduce_fields<haloport_field_sum, PyField>, InCollective())
      .def("min", reduce_fields<haloport_field_min, PyField>, InCollective())
      .def("max", reduce_fields<haloport_field_max, PyField>, InCollective())
      .def("exact_sum", reduce_fields<haloport_field_exact_sum, PyField>, InCollective())
      .def("exact_sum_along", sum_field_along, InCollective())
      .def("dot", reduce_fields<haloport_field_dot, PyField, PyField>, InCollective())
      .def("exact_dot", reduce_fields<haloport_field_exact_dot, PyField, PyField>, InCollective());
}

}  // namespace haloport::python
