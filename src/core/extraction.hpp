// Exact sums of a block of terms in vector registers, by Rump's error-free extraction.
#pragma once

#include "core/long_number.hpp"

#include <cstdint>

namespace haloport::detail {

/// The most terms in a block.
inline constexpr std::int64_t block_terms = 1024;

/// These two return false, and add nothing, unless the processor has AVX2 and FMA. So they do for terms that
/// are not finite, near the ends of the range, or so far apart that another way is faster.
template <class T>
bool extract_sum(long_number::Words& words, Strided<T> terms, std::int64_t count) noexcept;
template <class T>
bool extract_dot(long_number::Words& words, Strided<T> a, Strided<T> b, std::int64_t count,
                 bool negate) noexcept;

}  // namespace haloport::detail
