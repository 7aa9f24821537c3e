// The private module under the Python package, which checks its arguments and gives it its public shape.
#pragma once

#include "call_lock.hpp"
#include "collective.hpp"
#include "handles.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <optional>
#include <span>

namespace haloport::python {

namespace nb = nanobind;

using PyComm = Held<haloport_comm>;
using PyProcessGrid = Held<ProcessGrid>;
using PyGrid = Held<Grid>;

struct NumberedField : haloport_field {
  /// The order of several dimensions of components in memory, unless it is that of C.
  std::string numbering;
};
using PyField = Held<NumberedField>;
using PyMatrix = Held<haloport_matrix>;

/// A NumPy array, which the caller keeps alive.
struct Array {
  void* data = nullptr;
  std::int64_t count = 0;
  std::size_t size = 0;  ///< in bytes

  [[nodiscard]] std::span<std::byte> bytes() const { return {static_cast<std::byte*>(data), size}; }
};

/// A `haloport_type`, or 0 for bool.
ElementType element_of_type(haloport_type type);

/// Throws what a call of the C API has failed with.
void check(haloport_status status);

inline PyComm held(const Comm& comm) { return PyComm(haloport_comm{comm}); }

/// None for an empty handle.
template <class Handle>
std::optional<Held<Handle>> unless_empty(Handle handle) {
  if (!handle) return std::nullopt;
  return Held<Handle>(std::move(handle));
}

/// A started call. Its cancellation or destruction may have to wait for the lock, but its arrays may be freed
/// at once. So it first stops other threads' waits from advancing it.
template <class Pending>
struct PyPending : Held<std::shared_ptr<Pending>> {
  using Held<std::shared_ptr<Pending>>::Held;
  PyPending(PyPending&&) noexcept = default;
  ~PyPending() { leave_arrays_alone(); }

  void leave_arrays_alone() const noexcept {
    if constexpr (requires(const Pending& pending) { detail::stop_advancing(pending); }) {
      if (this->use_count() == 1) detail::stop_advancing(**this);  // else it has been cancelled
    }
  }
};

template <class Pending>
PyPending<Pending> held_pending(Pending pending) {
  return PyPending<Pending>(std::make_shared<Pending>(std::move(pending)));
}

/// `test`, `finish`, and a `cancel` that never waits, not even for the lock.
template <class Pending>
nb::class_<PyPending<Pending>> bind_pending(nb::module_& module, const char* name) {
  return nb::class_<PyPending<Pending>>(module, name)
      .def(
          "test", [](PyPending<Pending>& pending) { return pending->test(); }, Locked())
      .def(
          "finish", [](PyPending<Pending>& pending) { pending->finish(); }, LockedInterruptibly())
      .def("cancel", [](PyPending<Pending>& pending) {
        pending.leave_arrays_alone();
        retire(std::shared_ptr<void>(
            nullptr, [call = std::shared_ptr<Pending>(pending)](void* /*null*/) { call->cancel(); }));
      });
}

void bind_comm(nb::module_& module);
void bind_collective(nb::module_& module);
void bind_exact_sum(nb::module_& module);
void bind_session(nb::module_& module);
void bind_placement(nb::module_& module);
void bind_grid(nb::module_& module);
void bind_field(nb::module_& module);
void bind_halo(nb::module_& module);
void bind_ports(nb::module_& module);
void bind_matrix(nb::module_& module);
void bind_redistribution(nb::module_& module);

}  // namespace haloport::python

namespace nanobind::detail {

template <>
struct type_caster<haloport::python::Array> {
  NB_TYPE_CASTER(haloport::python::Array, const_name("object"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    Py_buffer view;
    if (PyObject_GetBuffer(source.ptr(), &view, PyBUF_STRIDES) != 0) {
      PyErr_Clear();
      return false;
    }
    value = {view.buf, view.len / view.itemsize, static_cast<std::size_t>(view.len)};
    PyBuffer_Release(&view);
    return true;
  }
};

// An integer is a bare value, and a tuple a list.
template <class T, class Space>
struct type_caster<haloport::PerAxis<T, Space>> {
  using List = haloport::PerAxis<T, Space>;
  static constexpr auto name =
      const_name<std::is_same_v<T, bool>>(io_name("int | tuple[int, ...]", "tuple[bool, ...]"),
                                          io_name("int | tuple[int, ...]", "tuple[int, ...]"));
  NB_TYPE_CASTER(List, name)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    std::int64_t entry = 0;
    if (!isinstance<nanobind::tuple>(source)) {
      if (!try_cast(source, entry)) return false;
      value = entry;
      return true;
    }
    for (const handle given : borrow<nanobind::tuple>(source)) {
      if (value.size() == haloport::max_axes || !try_cast(given, entry)) return false;
      value.push_back(static_cast<T>(entry));
    }
    return true;
  }

  static handle from_cpp(const List& values, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    list entries;
    for (const T entry : values) entries.append(entry);
    return nanobind::tuple(entries).release();
  }
};

// The start and the stop.
template <class Point>
struct type_caster<haloport::BasicBox<Point>> {
  NB_TYPE_CASTER(haloport::BasicBox<Point>, const_name("tuple[tuple[int, ...], tuple[int, ...]]"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    std::pair<Point, Point> corners;
    if (!try_cast(source, corners)) return false;
    value = {corners.first, corners.second};
    return true;
  }

  static handle from_cpp(const Value& box, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    return make_tuple(box.start, box.stop).release();
  }
};

}  // namespace nanobind::detail
