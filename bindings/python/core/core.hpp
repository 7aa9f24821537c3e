// The private module under the Python package, which checks its arguments and gives it its public shape.
#pragma once

#include "call_lock.hpp"
#include "casters.hpp"
#include "collective.hpp"

#include <cstdint>
#include <optional>
#include <span>

namespace haloport::python {

namespace nb = nanobind;

struct NumberedField : haloport_field {
  /// The order of several dimensions of components in memory, unless it is that of C.
  std::string numbering;
};
using PyField = Held<NumberedField>;
using PyMatrix = Held<haloport_matrix>;

/// The typed layer has checked its dtype, and that it is writable if it is written.
using Array = nb::ndarray<nb::ro>;

inline void* data_of(const Array& array) { return const_cast<void*>(array.data()); }
inline std::int64_t count_of(const Array& array) { return static_cast<std::int64_t>(array.size()); }
inline std::span<std::byte> bytes_of(const Array& array) {
  return {static_cast<std::byte*>(data_of(array)), array.nbytes()};
}

/// A read-only array on a list that the object `owner` keeps.
using LentList = nb::ndarray<nb::numpy, const std::int64_t, nb::ndim<1>>;
inline LentList lent_list(std::span<const std::int64_t> list, nb::handle owner) {
  return {list.data(), {list.size()}, owner};
}

/// C has no bool, which moves as a byte.
haloport_type type_of(const Array& array);
ElementType element_of(const Array& array);

/// Throws what a call of the C API has failed with.
void check(haloport_status status);

template <class Plan>
void set_stream(Plan& plan, std::uintptr_t stream) {
  plan.set_stream(reinterpret_cast<void*>(stream));  // NOLINT(performance-no-int-to-ptr)
}

/// The owner of each row of `cells`.
template <class Owners>
void find_owners(const Owners& owners,
                 const nb::ndarray<const std::int64_t, nb::ndim<2>, nb::c_contig>& cells,
                 const nb::ndarray<int, nb::ndim<1>, nb::c_contig>& ranks) {
  for (std::size_t row = 0; row < cells.shape(0); ++row)
    ranks(row) = owners.owner(std::span(cells.data() + row * cells.shape(1), cells.shape(1)));
}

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

/// A class that `bind_specs` has made, for the members that need more than a plain conversion.
template <class Spec>
nb::class_<Spec> spec_class() {
  return nb::borrow<nb::class_<Spec>>(nb::type<Spec>());
}

void bind_specs(nb::module_& module);
void bind_comm(nb::module_& module);
void bind_collective(nb::module_& module);
void bind_exact_sum(nb::module_& module);
void bind_session(nb::module_& module);
void bind_placement(nb::module_& module);
void bind_grid(nb::module_& module);
void bind_index_map(nb::module_& module);
void bind_field(nb::module_& module);
void bind_blocks(nb::module_& module);
void bind_halo(nb::module_& module);
void bind_particles(nb::module_& module);
void bind_ports(nb::module_& module);
void bind_matrix(nb::module_& module);
void bind_redistribution(nb::module_& module);
void bind_files(nb::module_& module);

}  // namespace haloport::python
