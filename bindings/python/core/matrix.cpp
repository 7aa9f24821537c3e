#include "core.hpp"

namespace haloport::python {

namespace {

// The members of a MatrixSpec, in order.
using SpecList = std::vector<std::int64_t>;
using PyShift = Held<Shift>;

MatrixSpec spec_of_list(const SpecList& list) {
  return {list.at(0), list.at(1), list.at(2), list.at(3),
          list.at(4), list.at(5), list.at(6), static_cast<MatrixLayout>(list.at(7))};
}

SpecList list_of_descriptor(const PyProcessGrid& processes, const std::vector<int>& descriptor) {
  const MatrixSpec spec = spec_from_descriptor(processes, descriptor);
  return {spec.rows,
          spec.cols,
          spec.block_rows,
          spec.block_cols,
          spec.first_process_row,
          spec.first_process_col,
          spec.leading_dimension};
}

// The package has checked the array's shape.
PyMatrix make_matrix(const PyProcessGrid& processes, haloport_type type, Array array, const SpecList& list) {
  const MatrixSpec spec = spec_of_list(list);
  const auto count = static_cast<std::size_t>(storage_size(processes, spec));
  return PyMatrix(
      {{.is_matrix = true}, AnyMatrix(processes, element_of_type(type), array.data, count, spec)});
}

std::vector<int> descriptor_of(const PyMatrix& matrix, int context) {
  const Descriptor descriptor = matrix.descriptor(context);
  return {descriptor.begin(), descriptor.end()};
}

void multiply_matrices(std::complex<double> alpha, const PyMatrix& a, const PyMatrix& b,
                       std::complex<double> beta, PyMatrix& c, int op_a, int op_b) {
  gemm(alpha, a, b, beta, c, {static_cast<Op>(op_a), static_cast<Op>(op_b)});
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
      .def_static("local_extents", [](const PyProcessGrid& on,
                                      const SpecList& list) { return local_extents(on, spec_of_list(list)); })
      .def_static("spec_of_descriptor", list_of_descriptor)
      .def_static("make", make_matrix)
      .def("leading_dimension", &MatrixBase::leading_dimension)
      .def("owner", &MatrixBase::owner)
      .def("to_local", &MatrixBase::to_local)
      .def("to_global", &MatrixBase::to_global)
      .def("descriptor", descriptor_of)
      .def("shift", shift_matrix, InCollective());
  module.def("gemm", multiply_matrices, InCollective());
  nb::class_<PyShift>(module, "Shift")
      .def_static("make", plan_shift, InCollective())
      .def(
          "start", [](PyShift& shift, PyMatrix& matrix) { return held_pending(shift.start(matrix)); },
          Locked());
}

}  // namespace haloport::python
