// Exact sums whose type is chosen only when they are read, so that terms of any type keep all their bits.
#include "core.hpp"

#include <algorithm>
#include <array>

namespace haloport::python {

namespace {

using detail::Accumulator;

struct PyExactSum {
  std::array<Accumulator, 2> parts;
};

// Calls `use(zero, parts)` with the real type, and 2 parts for a complex number. Python has checked the
// dtype.
template <class Use>
void with_parts(const Array& array, const Use& use) {
  const haloport_type type = type_of(array);
  const std::size_t parts = type == HALOPORT_COMPLEX64 || type == HALOPORT_COMPLEX128 ? 2 : 1;
  if (type == HALOPORT_FLOAT32 || type == HALOPORT_COMPLEX64) return use(0.0F, parts);
  use(0.0, parts);
}

template <class Real>
detail::Strided<Real> part_of(const Array& array, std::size_t which, std::size_t parts) {
  return {static_cast<const Real*>(array.data()) + which, static_cast<std::int64_t>(parts)};
}

void add_terms(PyExactSum& sum, const Array& terms) {
  with_parts(terms, [&]<class Real>(Real /*zero*/, std::size_t parts) {
    for (std::size_t i = 0; i < parts; ++i) sum.parts[i].add(part_of<Real>(terms, i, parts), count_of(terms));
  });
}

void add_dot_product(PyExactSum& sum, const Array& a, const Array& b) {
  with_parts(a, [&]<class Real>(Real /*zero*/, std::size_t parts) {
    for (std::size_t i = 0; i < parts; ++i) {
      for (std::size_t j = 0; j < parts; ++j)
        sum.parts[i ^ j].add_products(part_of<Real>(a, i, parts), part_of<Real>(b, j, parts), count_of(a),
                                      i > j);
    }
  });
}

void add_other_sum(PyExactSum& sum, const PyExactSum& other) {
  for (std::size_t i = 0; i < sum.parts.size(); ++i) sum.parts[i].add(other.parts[i].words());
}

void round_sum(const PyExactSum& sum, const Array& out) {
  with_parts(out, [&]<class Real>(Real /*zero*/, std::size_t parts) {
    for (std::size_t i = 0; i < parts; ++i)
      Accumulator::round(sum.parts[i].words(), static_cast<Real*>(data_of(out))[i]);
  });
}

// The sum of all ranks' sums, and of their `counts`.
std::pair<PyExactSum, std::vector<std::int64_t>> total_of(const PyExactSum& sum, const PyComm& comm,
                                                          std::vector<std::int64_t> counts) {
  const std::size_t given = counts.size();
  for (const Accumulator& part : sum.parts) std::ranges::copy(part.words(), std::back_inserter(counts));
  {
    const CollectiveCallLock lock;  // only now, since the GIL guards `sum`
    comm.sum(counts);
  }
  PyExactSum total;
  const std::int64_t* next = counts.data() + given;
  for (Accumulator& part : total.parts) {
    Accumulator::Words words;
    std::copy_n(next, words.size(), words.begin());
    next += words.size();
    part.add(words);
  }
  counts.resize(given);
  return {total, counts};
}

}  // namespace

void bind_exact_sum(nb::module_& module) {
  nb::class_<PyExactSum>(module, "ExactSum")
      .def(nb::init<>())
      .def("add", add_terms)
      .def("add_dot", add_dot_product)
      .def("add_sum", add_other_sum)
      .def("round", round_sum)
      .def("total", total_of);
}

}  // namespace haloport::python
