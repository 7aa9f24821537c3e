// Two numbers that follow the data of a reduction through MPI, where no signature can ride. They come out
// right only if all ranks combine as many numbers of one type in one way.
#pragma once

#include "comm/signature.hpp"
#include "core/reducer.hpp"

#include <cstddef>

namespace haloport::detail {

/// Writes this rank's two, which take `2 * reducer.size` bytes.
void write_check_numbers(const Reducer& reducer, std::byte* at);
/// Throws unless these are the two of `ranks` ranks, combined.
void verify_check_numbers(const Reducer& reducer, const std::byte* at, int ranks, const Signature& signature);

}  // namespace haloport::detail
