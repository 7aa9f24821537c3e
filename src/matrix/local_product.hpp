// The arithmetic of a product on one rank.
#pragma once

#include "matrix/blas.hpp"
#include "matrix/gemm_plan.hpp"

#include <array>
#include <complex>
#include <cstddef>

namespace haloport::detail {

/// Does a task. `panels` are those of the operands that move.
void multiply_panels(const Blas& blas, const GemmPlan& plan, const GemmTask& task,
                     const GemmArguments& arguments, const std::array<const std::byte*, 3>& panels);

/// Sets this rank's elements among these rows and columns to beta times themselves, plus `count` terms. Each
/// of those is column-major, with just those elements. With beta = 0 they are not read.
void add_terms(const Distribution& matrix, std::byte* data, const Selection& rows, const Selection& cols,
               std::complex<double> beta, const std::byte* terms, std::int64_t count);

}  // namespace haloport::detail
