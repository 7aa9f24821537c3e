// What the module that links the BLAS gives the library.
#pragma once

#include <array>
#include <cstddef>

namespace haloport::detail {

/// Fortran's convention, with the lengths of the two strings at the end.
using FortranGemm = void(const char* op_a, const char* op_b, const int* m, const int* n, const int* k,
                         const void* alpha, const void* a, const int* lda, const void* b, const int* ldb,
                         const void* beta, void* c, const int* ldc, std::size_t, std::size_t);

/// By whether the numbers are complex, and then by whether they have double precision.
using FortranGemms = std::array<std::array<FortranGemm*, 2>, 2>;

}  // namespace haloport::detail
