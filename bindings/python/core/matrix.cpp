#include "core.hpp"

namespace haloport::python {

namespace {

using PyShift = Held<Shift>;

// The package has checked the array's shape.
PyMatrix make_matrix(const ProcessGrid& processes, const Array& array, const MatrixSpec& spec) {
  const auto count = static_cast<std::size_t>(storage_size(processes, spec));
  return PyMatrix(
      {{.is_matrix = true}, AnyMatrix(processes, element_of(array), data_of(array), count, spec)});
}

void multiply_matrices(std::complex<double> alpha, const PyMatrix& a, const PyMatrix& b,
                       std::complex<double> beta, PyMatrix& c, const GemmSpec& spec) {
  gemm(alpha, a, b, beta, c, spec);
}

void shift_matrix(PyMatrix& matrix, int axis, std::int64_t distance) {
  axis == 0 ? shift_rows(matrix, distance) : shift_columns(matrix, distance);
}

PyShift plan_shift(const PyMatrix& matrix, int axis, std::int64_t distance) {
  return PyShift(axis == 0 ? Shift::rows(matrix, distance) : Shift::columns(matrix, distance));
}

}  // namespace

void bind_matrix(nb::module_& module) {
  bind_pending<PendingMove>(module, "PendingMove");
  nb::class_<PyMatrix>(module, "Matrix")
      .def_static("local_extents", local_extents)
      .def_static("spec_from_descriptor",
                  [](const ProcessGrid& on, const std::vector<int>& numbers) {
                    return spec_from_descriptor(on, numbers);
                  })
      .def_static("make", make_matrix)
      .def("leading_dimension", &MatrixBase::leading_dimension)
      .def("owner", &MatrixBase::owner)
      .def("owners", find_owners<PyMatrix>)
      .def("to_local", &MatrixBase::to_local)
      .def("to_global", &MatrixBase::to_global)
      .def("descriptor", &MatrixBase::descriptor)
      .def("shift", shift_matrix, InCollective());
  module.def("gemm", multiply_matrices, InCollective());
  nb::class_<PyShift>(module, "Shift")
      .def_static("make", plan_shift, InCollective())
      .def(
          "start", [](PyShift& shift, PyMatrix& matrix) { return held_pending(shift.start(matrix)); },
          Locked());
}

}  // namespace haloport::python
