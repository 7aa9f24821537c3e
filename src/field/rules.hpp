// A field's wall rules and periodic factors: expanding, comparing and checking them.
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

// The functions below need a spec that `spell_out_rules` has expanded.

const Wall& wall_of(const FieldSpec& spec, int axis, Side side);
std::complex<double> factor_of(const FieldSpec& spec, int axis);
/// The sign that a mirror wall gives to a component.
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

/// A constant wall's value for each component, converted to the field's type. Throws if it does not fit.
std::vector<std::byte> constant_cell(const Wall& wall, const ElementType& element, std::int64_t components,
                                     std::string_view who);

}  // namespace haloport::detail
