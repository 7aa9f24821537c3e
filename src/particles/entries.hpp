// Copying the entries of particles by lists of their indices.
#pragma once

#include "pack/entry_list.hpp"

#include <haloport/particles.hpp>

#include <span>
#include <string>

namespace haloport::detail {

using Indices = std::span<const EntryIndex>;

/// Copies the listed entries of all arrays, one array after another. `to` need not be aligned.
void gather_entries(ParticleArrays arrays, Indices listed, std::byte* to) noexcept;
/// Copies consecutive entries to the listed places.
void scatter_entries(const std::byte* from, Indices listed, std::size_t entry_bytes, std::byte* to) noexcept;

/// Of one particle in all arrays.
std::size_t bytes_a_particle(ParticleArrays arrays) noexcept;

/// Equal on ranks that make the same call with arrays of the same types.
std::uint64_t signature_of(std::string_view call, ParticleArrays arrays) noexcept;
/// The same in words, such as "3 x float64, int64".
std::string entries_text(ParticleArrays arrays);

/// Throws unless there is an array, and all are different, lie in host memory, and have lengths that can be
/// listed.
void check_arrays(ParticleArrays arrays, const char* call);

}  // namespace haloport::detail
