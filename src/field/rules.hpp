// A field's walls and factors: spelling them out, telling them apart, and refusing those that make no sense.
#pragma once

#include <haloport/field_spec.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace haloport::detail {

inline constexpr std::array both_sides{Side::low, Side::high};

inline std::string_view name_of(Side side) { return side == Side::low ? "low" : "high"; }

/// Leaves each list empty or with an entry for each axis.
void spell_out_rules(FieldSpec& spec, const PerAxis<bool>& periodic);

// The rest takes specs that are spelled out.

const Wall& wall_of(const FieldSpec& spec, int axis, Side side);
std::complex<double> factor_of(const FieldSpec& spec, int axis);
/// Of a mirror.
int sign_of(const Wall& wall, std::int64_t component);

/// Whether some ghost is a negative multiple of its cell.
bool changes_sign(const FieldSpec& spec);

/// Such as "axis 0 low: an odd mirror, axis 2: the factor -1", or "none".
std::string rules_text(const FieldSpec& spec);
std::uint64_t hash_of_rules(const FieldSpec& spec);

/// The spec with the rules that hold for one component.
FieldSpec rules_of_component(FieldSpec spec, std::int64_t component);

/// Throws unless the rules suit the grid and the element. `who` opens the message.
void check_rules(const FieldSpec& spec, const ElementType& element, const Index& cells,
                 const PerAxis<bool>& periodic, std::string_view who);

/// A constant wall's value for each component, as elements of the field. Throws if it has none.
std::vector<std::byte> constant_cell(const Wall& wall, const ElementType& element, std::int64_t components,
                                     std::string_view who);

}  // namespace haloport::detail
