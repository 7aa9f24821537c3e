#include "array_layout.hpp"
#include "core.hpp"

#include <array>

namespace haloport::python {

namespace {

// The callback stores only its field's key. The library copies and destroys it without the GIL, and a Python
// reference would hide a cycle from the garbage collector.
Wall python_callback(haloport_type type, std::int64_t key) {
  const auto call = [key](const AnyField& /*field*/, const LocalBox& box, int axis, Side side) {
    const nb::gil_scoped_acquire gil;
    nb::module_::import_("haloport._field").attr("fill_wall")(key, box, axis, static_cast<int>(side));
  };
  return {.kind = Wall::Kind::callback, .element = element_of_type(type), .call = call};
}

Wall constant_wall(haloport_type type, Array values) {
  return {.kind = Wall::Kind::constant,
          .element = element_of_type(type),
          .values = {values.bytes().begin(), values.bytes().end()}};
}

void set_walls(FieldSpec& spec, int side, std::vector<Wall> rules, bool bare) {
  Walls::OneSide& walls = side == 0 ? spec.walls.low : spec.walls.high;
  walls.rules = std::move(rules);
  walls.bare = bare;
}

void bind_field_spec(nb::module_& module) {
  nb::class_<Wall>(module, "Wall")
      .def_static("none", Wall::none)
      .def_static("constant", constant_wall)
      .def_static("edge", Wall::edge)
      .def_static("mirror", nb::overload_cast<std::vector<int>>(Wall::mirror))
      .def_static("callback", python_callback)
      .def_static("carried", Wall::carried);
  nb::class_<FieldSpec>(module, "FieldSpec")
      .def("__init__",
           [](FieldSpec* self, const Index& low, const Index& high, const PerAxis<bool>& staggered,
              int owned_face) {
             new (self) FieldSpec{.ghosts = Ghosts::low_high(low, high),
                                  .staggered = staggered,
                                  .owned_face = static_cast<Side>(owned_face)};
           })
      .def("set_walls", set_walls)
      .def("set_factors",
           [](FieldSpec& spec, std::vector<std::complex<double>> factors, bool bare) {
             spec.factors = std::move(factors);
             spec.factors.bare = bare;
           })
      .def("stored_extents", [](const FieldSpec& spec, const PyGrid& grid) {
        return Index(bindings::stored_extents(grid, spec));
      });
}

PyField make_field(const PyGrid& grid, haloport_type type, Array array, std::vector<std::int64_t> shape,
                   std::vector<std::int64_t> strides, bool components_first, const FieldSpec& spec,
                   std::string numbering) {
  const bindings::ArrayLayout layout{std::move(shape), std::move(strides), components_first};
  return PyField({{{}, bindings::field_on_array(grid, element_of_type(type), array.data, layout, spec)},
                  std::move(numbering)});
}

void reduce_field(const PyField& field, std::size_t how, Array out) {
  static constexpr std::array calls{haloport_field_sum, haloport_field_min, haloport_field_max,
                                    haloport_field_exact_sum};
  check(calls.at(how)(&field, out.data));
}

void dot_fields(const PyField& a, const PyField& b, bool exact, Array out) {
  check((exact ? haloport_field_exact_dot : haloport_field_dot)(&a, &b, out.data));
}

}  // namespace

void bind_field(nb::module_& module) {
  bind_field_spec(module);
  nb::class_<PyField>(module, "Field")
      .def_static("make", make_field)
      .def("address", [](const PyField& field) { return reinterpret_cast<std::uintptr_t>(&field); })
      .def("local", nb::overload_cast<>(&FieldBase::local, nb::const_))
      .def("local_in", nb::overload_cast<const LocalBox&>(&FieldBase::local, nb::const_))
      .def("domain", &FieldBase::domain)
      .def("with_ghosts", &FieldBase::with_ghosts)
      .def("reduce", reduce_field, InCollective())
      .def("dot", dot_fields, InCollective());
}

}  // namespace haloport::python
