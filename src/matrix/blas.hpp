// The local product, from a BLAS that is loaded only when a program multiplies.
#pragma once

#include "matrix/blas_module.hpp"

#include <haloport/element_type.hpp>
#include <haloport/gemm.hpp>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace haloport::detail {

/// The largest size and leading dimension that every BLAS takes.
inline constexpr std::int64_t blas_limit = std::numeric_limits<std::int32_t>::max();

struct LocalProduct {
  GemmSpec ops;
  std::array<std::int64_t, 3> sizes{};  ///< m, n and k
  std::complex<double> alpha;
  std::complex<double> beta;
  std::array<const std::byte*, 3> data{};  ///< A, B and C
  std::array<std::int64_t, 3> leading{};
};

class Blas {
 public:
  /// Throws if the build found no BLAS.
  explicit Blas(const ElementType& element);

  void operator()(const LocalProduct& product) const;

 private:
  FortranGemm* gemm_;
  bool single_;
};

}  // namespace haloport::detail
