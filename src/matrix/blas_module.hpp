// What the module that links the BLAS gives the library.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace haloport::detail {

/// A program may have loaded a BLAS with 64-bit integers under the file name of ours. With the low bytes
/// first, one that takes 32 bits reads the same number.
using BlasInt = std::conditional_t<std::endian::native == std::endian::little, std::int64_t, std::int32_t>;

/// Fortran's convention, with the lengths of the two strings at the end.
using FortranGemm = void(const char* op_a, const char* op_b, const BlasInt* m, const BlasInt* n,
                         const BlasInt* k, const void* alpha, const void* a, const BlasInt* lda,
                         const void* b, const BlasInt* ldb, const void* beta, void* c, const BlasInt* ldc,
                         std::size_t, std::size_t);

}  // namespace haloport::detail
