#include "field/rules.hpp"

#include "core/checks.hpp"
#include "core/hash.hpp"
#include "core/reducer.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace haloport::detail {

namespace {

using ElementKind = ElementType::Kind;
using WideNumber = std::complex<long double>;

void spell_out_side(Walls::OneSide& side, const PerAxis<bool>& periodic) {
  if (side.bare) {
    const Wall rule = side.rules.at(0);
    const bool no_walls = std::ranges::min(periodic);  // then the plan refuses the rule
    side = {};
    for (const bool wraps : periodic) side.rules.push_back(wraps && !no_walls ? Wall::none() : rule);
  }
  if (!side.rules.empty() && std::ssize(side.rules) != periodic.size()) {
    fail("Field: walls has ", counted(std::ssize(side.rules), "entry", "entries"), " for ",
         counted(periodic.size(), "axis", "axes"),
         "; give one per axis, with Wall::none() on periodic ones, or a bare rule for every wall");
  }
}

std::int64_t constants_in(const Wall& wall) {
  return static_cast<std::int64_t>(wall.values.size() / wall.element.size);
}

std::span<const std::byte> constant_at(const Wall& wall, std::int64_t component) {
  const auto index = static_cast<std::size_t>(constants_in(wall) == 1 ? 0 : component);
  return std::span(wall.values).subspan(index * wall.element.size, wall.element.size);
}

WideNumber read_number(const ElementType& type, std::span<const std::byte> bytes) {
  return with_real_type(real_part_of(type), [&]<class T>(T zero) {
    std::array<T, 2> parts{zero, zero};
    std::memcpy(parts.data(), bytes.data(), bytes.size());
    return WideNumber(static_cast<long double>(parts[0]), static_cast<long double>(parts[1]));
  });
}

// Floating-point numbers are rounded. All else must fit exactly.
bool write_number(WideNumber number, const ElementType& type, std::byte* bytes) {
  if (type.kind != ElementKind::complex && number.imag() != 0) return false;
  return with_real_type(real_part_of(type), [&]<class T>(T /*zero*/) {
    for (const long double part : {number.real(), number.imag()}) {
      const bool in_range = part >= static_cast<long double>(std::numeric_limits<T>::lowest()) &&
                            part <= static_cast<long double>(std::numeric_limits<T>::max());
      if (std::is_integral_v<T> ? !in_range || part != std::trunc(part) : !in_range && std::isfinite(part))
        return false;
    }
    const std::array<T, 2> parts{static_cast<T>(number.real()), static_cast<T>(number.imag())};
    std::memcpy(bytes, parts.data(), type.size);
    return true;
  });
}

// A double cannot hold every 64-bit integer.
std::string constant_text(WideNumber number, const ElementType& type) {
  if (type.kind == ElementKind::signed_integer) return concat(static_cast<std::int64_t>(number.real()));
  if (type.kind == ElementKind::unsigned_integer) return concat(static_cast<std::uint64_t>(number.real()));
  return number_text(std::complex<double>(number));
}

std::string mirror_text(const Wall& wall) {
  const std::string_view about = wall.about == Wall::About::centre ? " about the last cell's centre" : "";
  if (wall.signs == std::vector{1}) return concat("an even mirror", about);
  if (wall.signs == std::vector{-1}) return concat("an odd mirror", about);
  std::string list;
  for (const int sign : wall.signs) list += concat(" ", sign);
  return concat("a mirror", about, " with the signs", list);
}

std::string wall_text(const Wall& wall) {
  std::string list;
  switch (wall.kind) {
    case Wall::Kind::none: return "none";
    case Wall::Kind::edge: return "a copy of the edge";
    case Wall::Kind::callback: return "a callback";
    case Wall::Kind::carried: return "carried values";
    case Wall::Kind::mirror: return mirror_text(wall);
    case Wall::Kind::constant: break;
  }
  if (wall.element.kind == ElementKind::opaque) return concat("a constant of ", wall.element);
  for (std::int64_t i = 0; i < constants_in(wall); ++i)
    list += concat(" ", constant_text(read_number(wall.element, constant_at(wall, i)), wall.element));
  return "the constant" + list;
}

bool can_negate(const ElementType& element) {
  return element.kind != ElementKind::opaque && element.kind != ElementKind::unsigned_integer;
}

void check_list_length(std::int64_t length, std::int64_t components, std::string_view who) {
  if (length != 1 && length != components) {
    fail(who, ", which is ", counted(length, "entry", "entries"), " for ", counted(components, "component"),
         "; give one, or one for each component");
  }
}

void check_wall(const Wall& wall, const FieldSpec& spec, const ElementType& element, std::int64_t width,
                std::int64_t cells, const std::string& who) {
  if (wall.kind == Wall::Kind::constant) constant_cell(wall, element, spec.components, who);
  if (wall.kind == Wall::Kind::callback) {
    if (!wall.call)
      fail(who, " that is empty, as in a view of one component; choose components in the HaloSpec instead");
    if (wall.element.kind != element.kind || wall.element.size != element.size)
      fail(who, " for ", wall.element, ", but the field holds ", element, "; give Wall::callback that type");
  }
  if (wall.kind != Wall::Kind::mirror) return;
  check_list_length(std::ssize(wall.signs), spec.components, who);
  for (const int sign : wall.signs) {
    if (sign != 1 && sign != -1) fail(who, "; give only 1 and -1");
    if (sign < 0 && !can_negate(element))
      fail(who, ", but ", element, " cannot be negated; use signed numbers, or a callback");
  }
  if (width > cells - (wall.about == Wall::About::centre ? 1 : 0)) {
    fail(who, " for ", counted(width, "ghost layer"), ", but the axis has only ", counted(cells, "cell"),
         "; use fewer ghosts");
  }
}

void check_factor(std::complex<double> factor, const ElementType& element, bool periodic,
                  const std::string& who) {
  if (!periodic) fail(who, ", but the axis is not periodic; give it the factor 1");
  if (!std::isnormal(std::abs(factor))) fail(who, "; give a finite factor other than 0");
  const bool single = element == element_type<float> || element == element_type<std::complex<float>>;
  if (single && std::abs(std::log2(std::abs(factor))) > 126)
    fail(who, ", which is beyond the range of ", element, "; use doubles");
  const bool real = factor.imag() == 0;
  const bool fits = element.kind == ElementKind::complex || (element.kind == ElementKind::real && real) ||
                    (can_negate(element) && factor == -1.0);
  if (!fits) {
    fail(who, ", by which ", element, " cannot be multiplied; use ", real ? "floating-point" : "complex",
         " elements");
  }
}

}  // namespace

void spell_out_rules(FieldSpec& spec, const PerAxis<bool>& periodic) {
  spell_out_side(spec.walls.low, periodic);
  spell_out_side(spec.walls.high, periodic);
  if (spec.factors.bare)
    spec.factors = std::vector(static_cast<std::size_t>(periodic.size()), spec.factors.at(0));
  if (!spec.factors.empty() && std::ssize(spec.factors) != periodic.size()) {
    fail("Field: factors has ", counted(std::ssize(spec.factors), "entry", "entries"), " for ",
         counted(periodic.size(), "axis", "axes"), "; give one per axis, 1 where nothing changes");
  }
}

const Wall& wall_of(const FieldSpec& spec, int axis, Side side) {
  static const auto* const nothing = new Wall;  // never destroyed, since static fields may use it during exit
  const std::vector<Wall>& rules = (side == Side::low ? spec.walls.low : spec.walls.high).rules;
  return rules.empty() ? *nothing : rules[static_cast<std::size_t>(axis)];
}

std::complex<double> factor_of(const FieldSpec& spec, int axis) {
  return spec.factors.empty() ? 1 : spec.factors[static_cast<std::size_t>(axis)];
}

int sign_of(const Wall& wall, std::int64_t component) {
  return wall.signs[wall.signs.size() == 1 ? 0 : static_cast<std::size_t>(component)];
}

bool changes_sign(const FieldSpec& spec) {
  const auto odd = [](const Wall& wall) { return std::ranges::count(wall.signs, -1) > 0; };
  return std::ranges::any_of(spec.walls.low.rules, odd) || std::ranges::any_of(spec.walls.high.rules, odd) ||
         std::ranges::any_of(spec.factors, [](std::complex<double> factor) { return factor.real() < 0; });
}

std::string rules_text(const FieldSpec& spec) {
  std::string text;
  for (int axis = 0; axis < spec.ghosts.low.size(); ++axis) {
    for (const Side side : both_sides) {
      if (const Wall& wall = wall_of(spec, axis, side); wall.kind != Wall::Kind::none)
        text += concat(", axis ", axis, " ", name_of(side), ": ", wall_text(wall));
    }
    if (factor_of(spec, axis) != 1.0)
      text += concat(", axis ", axis, ": the factor ", number_text(factor_of(spec, axis)));
  }
  return text.empty() ? "none" : concat("(", text.substr(2), ")");
}

std::uint64_t hash_of_rules(const FieldSpec& spec) {
  std::string all = rules_text(spec);
  for (const Walls::OneSide* side : {&spec.walls.low, &spec.walls.high}) {
    for (const Wall& wall : side->rules) {
      if (wall.element.kind != ElementKind::opaque) continue;
      for (const std::byte byte : wall.values) all += static_cast<char>(byte);
    }
  }
  return hash_of(all);
}

FieldSpec rules_of_component(FieldSpec spec, std::int64_t component) {
  for (Walls::OneSide* side : {&spec.walls.low, &spec.walls.high}) {
    for (Wall& wall : side->rules) {
      if (std::ssize(wall.signs) == spec.components) wall.signs = {sign_of(wall, component)};
      if (constants_in(wall) == spec.components) {
        const std::span<const std::byte> value = constant_at(wall, component);
        wall.values = std::vector(value.begin(), value.end());
      }
      if (spec.components > 1) wall.call = nullptr;  // it would write the other components too
    }
  }
  return spec;
}

void check_rules(const FieldSpec& spec, const ElementType& element, const Index& cells,
                 const PerAxis<bool>& periodic, std::string_view who) {
  for (int axis = 0; axis < cells.size(); ++axis) {
    for (const Side side : both_sides) {
      const Wall& wall = wall_of(spec, axis, side);
      if (wall.kind == Wall::Kind::none) continue;
      const std::string subject =
          concat(who, "the ", name_of(side), " wall of axis ", axis, " has ", wall_text(wall));
      if (periodic[axis]) fail(subject, ", but the axis is periodic; give it Wall::none()");
      if (wall.kind == Wall::Kind::mirror && wall.about == Wall::About::centre && spec.staggered[axis])
        fail(subject,
             ", but the field is staggered there, so its last point is on the face; mirror about that");
      check_wall(wall, spec, element, (side == Side::low ? spec.ghosts.low : spec.ghosts.high)[axis],
                 cells[axis], subject);
    }
    if (const std::complex<double> factor = factor_of(spec, axis); factor != 1.0)
      check_factor(factor, element, periodic[axis],
                   concat(who, "axis ", axis, " has the factor ", number_text(factor)));
  }
}

std::vector<std::byte> constant_cell(const Wall& wall, const ElementType& element, std::int64_t components,
                                     std::string_view who) {
  // If the element is itself an array, such as std::array, the list of constants is one element.
  if (components == 1 && element.kind == ElementKind::opaque && constants_in(wall) > 1 &&
      wall.values.size() == element.size)
    return wall.values;
  check_list_length(constants_in(wall), components, who);
  std::vector<std::byte> cell(static_cast<std::size_t>(components) * element.size);
  const bool same_type = wall.element.kind == element.kind && wall.element.size == element.size;
  const bool numbers = wall.element.kind != ElementKind::opaque && element.kind != ElementKind::opaque;
  for (std::int64_t component = 0; component < components; ++component) {
    const std::span<const std::byte> given = constant_at(wall, component);
    std::byte* const target = &cell[static_cast<std::size_t>(component) * element.size];
    if (same_type) {
      std::ranges::copy(given, target);
    } else if (!numbers || !write_number(read_number(wall.element, given), element, target)) {
      fail(who, ", which ", element, " cannot hold; give a value of the field's type");
    }
  }
  return cell;
}

}  // namespace haloport::detail
