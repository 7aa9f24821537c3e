/// \file
#pragma once

#include <haloport/matrix.hpp>

#include <array>
#include <complex>

namespace haloport {

/// What is done to a factor of a product.
enum class Op { none, transpose, conjugate_transpose };

/// Options of `gemm`.
struct GemmSpec {
  Op a = Op::none;
  Op b = Op::none;
};

namespace detail {

struct GemmArguments {
  std::complex<double> alpha;
  std::complex<double> beta;
  std::array<const MatrixBase*, 3> matrices{};  // A, B and C
  const void* a = nullptr;
  const void* b = nullptr;
  void* c = nullptr;
  GemmSpec spec;
};

HALOPORT_API void multiply(const GemmArguments& arguments);

}  // namespace detail

/// C = alpha op(A) op(B) + beta C, for matrices of one element type on one process grid, in any blocks and
/// layouts. With beta = 0, C is not read. Throws on all ranks or on none, before C changes. Collective.
template <MatrixLike A, MatrixLike B, MatrixLike C>
void gemm(std::complex<double> alpha, const A& a, const B& b, std::complex<double> beta, C&& c,
          const GemmSpec& spec = {}) {
  detail::multiply({alpha, beta, {&a, &b, &c}, a.data(), b.data(), detail::written(c), spec});
}

}  // namespace haloport
