// From C's arguments to C++'s, with the checks that C++'s types make needless.
#pragma once

#include "handles.hpp"
#include "status.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <span>
#include <string>
#include <tuple>

/// What a pointer argument points to.
#define GIVEN(pointer) ::haloport::bindings::pointee(pointer, #pointer)
/// An integer as a value of the enum whose last value is `last`.
#define CHOICE(value, last) \
  static_cast<decltype(last)>(::haloport::bindings::Choice{value, static_cast<int>(last) + 1, #value})

namespace haloport::bindings {

[[noreturn]] void refuse_null(const char* name);
[[noreturn]] void refuse_choice(int value, const char* name);
[[noreturn]] void refuse_type(const ElementType& type, const char* wanted);

template <class T>
T& pointee(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return *pointer;
}

/// Converts to an enum of `count` values.
struct Choice {
  template <class Enum>
  requires std::is_enum_v<Enum>
  operator Enum() const {
    if (value < 0 || value >= count) refuse_choice(value, name);
    return static_cast<Enum>(value);
  }

  int value;
  int count;
  const char* name;
};

/// Null for an empty object.
template <class Handle, class Object>
Handle* new_handle(Object object) {
  if (!object) return nullptr;
  if constexpr (requires(Handle handle) { handle.pending; }) {
    return new Handle{{std::move(object)}};
  } else {
    return new Handle{std::move(object)};
  }
}

/// Runs `make`, which returns a new handle or null.
template <class Handle, class Make>
haloport_status created(const char* call, Handle** handle, const Make& make) noexcept {
  return guarded(call, [&] {
    pointee(handle, "the place for the new handle") = nullptr;
    *handle = make();
  });
}

void check_spec_size(std::size_t given, std::size_t known);

/// The caller's spec. Members that its header did not have yet keep their defaults.
template <class Spec>
Spec read_spec(const Spec* given, Spec defaults) {
  if (given != nullptr) {
    check_spec_size(given->size, sizeof defaults);
    std::memcpy(&defaults, given, given->size);
  }
  return defaults;
}

std::size_t checked_count(std::int64_t count, const void* data, std::size_t element_size, const char* name);

template <class T>
std::span<T> elements(const void* data, std::int64_t count, const char* name) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements may be handles
  return {static_cast<T*>(const_cast<void*>(data)), checked_count(count, data, sizeof(T), name)};
}

inline std::span<haloport_field* const> field_list(int count, haloport_field* const* fields) {
  if (count < 0 || (count > 0 && fields == nullptr)) checked_count(count, fields, 1, "fields");
  return {fields, static_cast<std::size_t>(count)};
}

/// The next `count` elements of a list that several messages or neighbours share. It moves `next` past them.
template <class T>
std::span<const T> take_elements(const T*& next, std::int64_t count, const char* name) {
  const std::span taken = elements<const T>(next, count, name);
  next += taken.size();
  return taken;
}

/// For a list that its handle keeps.
inline void lend_list(std::span<const std::int64_t> values, std::int64_t* count, const std::int64_t** list) {
  GIVEN(count) = std::ssize(values);
  GIVEN(list) = values.data();
}

int checked_axes(int axes);

template <class T>
std::span<const T> per_axis(const T* values, int axes, const char* name = "a list") {
  return elements<const T>(values, checked_axes(axes), name);
}

/// Empty if all are 0.
template <class List>
List unless_zero(const List& list) {
  return list == List::filled(list.size(), 0) ? List() : list;
}

template <class Point>
haloport_box c_box(const BasicBox<Point>& box) {
  haloport_box result{};
  result.axes = box.axes();
  std::ranges::copy(box.start, result.start);
  std::ranges::copy(box.stop, result.stop);
  return result;
}

template <class Point>
BasicBox<Point> cxx_box(const haloport_box& box) {
  return {per_axis(box.start, box.axes), per_axis(box.stop, box.axes)};
}

/// Writes a result to where `out` points: one value, or those of a list.
template <class Value, class Out>
void store(const Value& value, Out* out, const char* name) {
  Out& place = pointee(out, name);
  if constexpr (std::same_as<Out, const char*>) {
    place = lend_text(value);
  } else if constexpr (std::same_as<Out, haloport_box>) {
    place = c_box(value);
  } else if constexpr (std::same_as<Out, haloport_loads>) {
    place = {value.cost, value.busiest_node, value.busiest_link.value_or(-1), value.between_domains};
  } else if constexpr (std::same_as<Out, haloport_halo_peer>) {
    place = {value.rank, static_cast<haloport_route>(value.route), value.bytes_sent, value.bytes_received};
  } else if constexpr (std::is_class_v<Out>) {
    const auto& [first, second] = value;
    place = {first, second};
  } else if constexpr (std::ranges::range<Value>) {
    std::ranges::copy(value, out);
  } else {
    place = static_cast<Out>(value);
  }
}

/// In the order of `haloport_type`.
using Types =
    std::tuple<float, double, std::complex<float>, std::complex<double>, std::int8_t, std::int16_t,
               std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

ElementType element_of(haloport_type type);

/// Calls `use` with a zero of the type.
template <class Use>
void with_type(const ElementType& type, const Use& use) {
  const auto attempt = [&]<class T>(T zero) { return type == element_type<T> && (use(zero), true); };
  std::apply([&](auto... zeros) { static_cast<void>((attempt(zeros) || ...)); }, Types{});
}

template <class Use>
void with_real_type(const ElementType& type, const Use& use) {
  with_type(type, [&]<class T>(T zero) {
    if constexpr (Real<T>) {
      use(zero);
    } else {
      refuse_type(type, "integers or real numbers, which can be compared");
    }
  });
}

template <class Use>
void with_summable_type(const ElementType& type, const Use& use) {
  with_type(type, [&]<class T>(T zero) {
    if constexpr (Summable<T>) {
      use(zero);
    } else {
      refuse_type(type, "floating-point numbers; a plain sum of integers is exact already");
    }
  });
}

/// `T` is the type of a call's first field.
template <class T>
auto typed(const AnyField& field) {
  struct Typed : AnyField {
    using element_type [[maybe_unused]] = T;
  };
  if (field.element() != element_type<T>) refuse_type(field.element(), "fields of one type");
  return Typed{field};
}

/// The caller's memory need not be aligned.
template <class T>
void write_result(void* result, const T& value) {
  if (result == nullptr) refuse_null("result");
  std::memcpy(result, &value, sizeof value);
}

const AnyField& block_of(const AnyField& field, int block);

FieldSpec field_spec_of(const haloport_field_spec* spec, const ElementType& element, int axes);

}  // namespace haloport::bindings
