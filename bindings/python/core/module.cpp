#include "arguments.hpp"
#include "core.hpp"
#include "dialects.hpp"

#include <array>
#include <new>

namespace haloport::python {

haloport_type type_of(const Array& array) {
  static constexpr auto all =
      std::apply([]<class... T>(T... /*zeros*/) { return std::array{nb::dtype<T>()...}; }, bindings::Types{});
  if (array.dtype() == nb::dtype<bool>()) return HALOPORT_UINT8;
  return static_cast<haloport_type>(std::ranges::find(all, array.dtype()) - all.begin() + 1);
}

ElementType element_of(const Array& array) {
  return array.dtype() == nb::dtype<bool>() ? element_type<bool> : bindings::element_of(type_of(array));
}

namespace {

std::string last_cause() {
  constexpr std::string_view prefix = "haloport: ";
  const std::string_view message = haloport_last_error();
  return std::string(message.substr(message.starts_with(prefix) ? prefix.size() : 0));
}

void bind_error(nb::module_& module) {
  PyObject* const type = PyErr_NewExceptionWithDoc(
      "haloport.Error", "What the library refuses. The message names the call, the values and the remedy.",
      PyExc_RuntimeError, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          // The class's name replaces the prefix. The message may quote text that is not UTF-8.
          PyErr_Format(static_cast<PyObject*>(raised), "%s", bindings::in_python(error.cause()).c_str());
        }
      },
      type);
}

// NumPy's own from_dlpack makes the arrays of many libraries read-only.
template <class... Access>
nb::ndarray<nb::numpy, Access...> from_dlpack(const nb::ndarray<Access...>& array) {
  using Kept = nb::ndarray<Access...>;
  const nb::capsule owner(new Kept(array), [](void* kept) noexcept { delete static_cast<Kept*>(kept); });
  const std::vector<std::size_t> shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
  return {array.data(), shape.size(), shape.data(), owner, array.stride_ptr(), array.dtype()};
}

}  // namespace

void check(haloport_status status) {
  if (status == HALOPORT_NO_MEMORY) throw std::bad_alloc();
  if (status != HALOPORT_OK) throw Error(last_cause());
}

}  // namespace haloport::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace haloport::python;
  // A traceback or a compiled function may hold objects to the end.
  nb::set_leak_warnings(false);
  bind_error(module);
  haloport::detail::restate_reports(haloport::bindings::in_python);
  module.def("from_dlpack", from_dlpack<>).def("from_dlpack", from_dlpack<nb::ro>);
  set_main_thread(
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident")));
  bind_specs(module);
  bind_comm(module);
  bind_collective(module);
  bind_exact_sum(module);
  bind_session(module);
  bind_placement(module);
  bind_grid(module);
  bind_index_map(module);
  bind_field(module);
  bind_blocks(module);
  bind_halo(module);
  bind_particles(module);
  bind_ports(module);
  bind_matrix(module);
  bind_redistribution(module);
  bind_files(module);
}
