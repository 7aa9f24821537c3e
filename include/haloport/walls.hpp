/// \file
/// What an exchange writes beyond the ends of an axis that is not periodic.
#pragma once

#include <haloport/box.hpp>
#include <haloport/data.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace haloport {

class AnyField;

/// The rule for the ghosts beyond one wall.
struct Wall {
  enum class Kind { none, constant, edge, mirror, callback, carried };
  /// Where a mirror stands: on the last cell's outer face, or at its centre, so that it is not repeated.
  enum class About { face, centre };
  using Callback = std::function<void(const AnyField&, const LocalBox&, int axis, Side side)>;

  /// Nothing is written.
  [[nodiscard]] static Wall none() { return {}; }

  /// One value, or a list with one for each component. A number is converted to the field's type.
  template <Data D>
  [[nodiscard]] static Wall constant(const D& values) {
    const std::span<const std::byte> bytes = detail::items(values).bytes;
    return {.kind = Kind::constant,
            .element = element_type<detail::ValueOf<const D>>,
            .values = {bytes.begin(), bytes.end()}};
  }
  template <Value T>
  [[nodiscard]] static Wall constant(std::initializer_list<T> values) {
    return constant(std::span(values));
  }

  /// Every layer repeats the last cell before the wall.
  [[nodiscard]] static Wall edge() { return {.kind = Kind::edge}; }

  /// The mirror image of the cells before the wall, times 1 or -1: one sign, or one for each component.
  [[nodiscard]] static Wall mirror(std::vector<int> signs) { return mirror(std::move(signs), About::face); }
  [[nodiscard]] static Wall mirror(std::vector<int> signs, About about) {
    return {.kind = Kind::mirror, .signs = std::move(signs), .about = about};
  }
  /// The mirror image as it is.
  [[nodiscard]] static Wall even() { return mirror({1}); }
  [[nodiscard]] static Wall even(About about) { return mirror({1}, about); }
  /// The mirror image negated.
  [[nodiscard]] static Wall odd() { return mirror({-1}); }
  [[nodiscard]] static Wall odd(About about) { return mirror({-1}, about); }

  /// Calls `fill(FieldView<T>, LocalBox)`, or `fill(view, box, axis, side)`, as the last step of an exchange.
  template <Element T, class Fill>
  [[nodiscard]] static Wall callback(Fill fill) {
    const auto call = [fill](const auto& field, const LocalBox& box, int axis, Side side) mutable {
      if constexpr (std::invocable<Fill&, decltype(field.template as<T>()), const LocalBox&>) {
        fill(field.template as<T>(), box);
      } else {
        fill(field.template as<T>(), box, axis, side);
      }
    };
    return {.kind = Kind::callback, .element = element_type<T>, .call = call};
  }

  /// The rank at the wall writes these ghosts itself, and they travel along the other axes like owned cells.
  [[nodiscard]] static Wall carried() { return {.kind = Kind::carried}; }

  Kind kind = Kind::none;
  ElementType element{};            ///< of a constant, or the one that a callback takes
  std::vector<std::byte> values{};  ///< of a constant
  std::vector<int> signs{};         ///< of a mirror
  Callback call{};
  About about = About::face;  ///< of a mirror
};

/// A rule for each axis and side.
struct Walls {
  /// A list with a rule for each axis, or a bare rule for every axis that has walls.
  struct OneSide {
    OneSide() = default;
    OneSide(Wall rule) : rules{std::move(rule)}, bare(true) {}
    OneSide(std::initializer_list<Wall> list) : rules(list) {}
    OneSide(std::vector<Wall> list) : rules(std::move(list)) {}

    std::vector<Wall> rules;
    bool bare = false;
  };

  /// Nothing is written beyond any wall.
  Walls() = default;
  /// One rule for every wall: `.walls = Wall::even()`.
  Walls(const Wall& rule) : low(rule), high(rule) {}
  /// A rule for both walls of each axis: `.walls = {Wall::none(), Wall::odd()}`.
  Walls(std::initializer_list<Wall> list) : low(list), high(list) {}
  Walls(const std::vector<Wall>& list) : low(list), high(list) {}

  /// Different rules on the two sides.
  [[nodiscard]] static Walls low_high(OneSide low, OneSide high) {
    Walls walls;
    walls.low = std::move(low);
    walls.high = std::move(high);
    return walls;
  }

  OneSide low;
  OneSide high;
};

}  // namespace haloport
