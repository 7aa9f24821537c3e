/// \file
#pragma once

#include <haloport/comm.hpp>
#include <haloport/data.hpp>
#include <haloport/field.hpp>
#include <haloport/per_axis.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace haloport {

class MatrixBase;

/// A field or a matrix, of any kind.
template <class A>
concept Distributed = std::derived_from<std::remove_cvref_t<A>, FieldBase> ||
    std::derived_from<std::remove_cvref_t<A>, MatrixBase>;

/// Options of a `Redistribution`.
struct RedistributionSpec {
  /// For each axis of the target, the source's axis that it is: `{1, 0}` transposes. By default, the same.
  Index axes{};
  /// The ranks that make the call. By default those of the array that has more, which must include the
  /// other's.
  Comm comm{};
  /// What messages call the plan. Ranks compare it, which shows plans that were made in different orders.
  std::string name{};
};

namespace detail {

class MoveState;
struct LocalDescription;

// A field or a matrix as compiled code sees it. An empty one has no shape.
struct ArrayRef {
  const void* shape = nullptr;
  LocalDescription (*describe)(const void* shape) = nullptr;
  std::uint64_t fingerprint = 0;
  const void* data = nullptr;
  Residence residence{};
};

HALOPORT_API ArrayRef array_ref(const FieldBase& field, const void* data);
HALOPORT_API ArrayRef array_ref(const MatrixBase& matrix, const void* data);

template <class A>
void* written(A& array) {
  static_assert(std::is_convertible_v<decltype(array.data()), void*>, "what is written to cannot be const");
  return array.data();
}

struct PlainArray {
  const void* data = nullptr;
  std::size_t elements = 0;
  ElementType element;
  int root = 0;
  Order order = Order::row_major;
  std::function<const void*(std::size_t)> make_room{};  // instead of `data` and `elements`
};

HALOPORT_API void redistribute_once(const ArrayRef& from, const ArrayRef& to, const RedistributionSpec& spec,
                                    const char* call);
HALOPORT_API void move_whole(const ArrayRef& array, PlainArray plain, bool gathering);

}  // namespace detail

/// A redistribution or a shift in flight. It moves on whenever its ranks wait in Haloport, so they may finish
/// several in any order. Destroying it unfinished cancels it.
class [[nodiscard]] HALOPORT_API PendingMove {
 public:
  /// Nothing in flight.
  PendingMove() = default;
  PendingMove(PendingMove&&) noexcept = default;
  PendingMove& operator=(PendingMove&& other) noexcept;
  ~PendingMove();

  /// Moves what it can without waiting, and tells whether this rank is done.
  [[nodiscard]] bool test();
  /// Waits until this rank is done. Does nothing if it is.
  void finish();
  /// Gives up without waiting. The target stays half written, peers that still expect data throw, and the
  /// plan refuses further runs. Does nothing after `finish`.
  void cancel() noexcept;

 private:
  friend struct detail::Access;
  std::shared_ptr<detail::MoveState> state_;
};

namespace detail {
// For the Python package: other calls' waits leave it alone from now on. Any thread may call this.
HALOPORT_API void stop_advancing(const PendingMove& pending) noexcept;
}  // namespace detail

/// A plan for copying the owned cells of a field or matrix to another of the same shape, which may be divided
/// and stored in any other way. It keeps layouts, never data, and serves any arrays that are laid out the
/// same. A rank that a grid leaves out gives an empty field for it.
class HALOPORT_API Redistribution {
 public:
  /// No plan, until one is assigned.
  Redistribution() = default;
  /// Collective over the ranks of both arrays.
  template <Distributed From, Distributed To>
  Redistribution(const From& from, const To& to, const RedistributionSpec& spec = {}) {
    open(detail::array_ref(from, nullptr), detail::array_ref(to, nullptr), spec);
  }

  Redistribution(Redistribution&&) noexcept = default;
  Redistribution& operator=(Redistribution&&) noexcept = default;

  /// Copies. Every rank calls it, and waits only for its peers. Ghosts are left alone.
  template <Distributed From, Distributed To>
  void run(const From& from, To&& to) {
    start(from, to).finish();
  }
  /// Sends the first pieces and returns. Until it is finished, write neither array and do not read the
  /// target.
  template <Distributed From, Distributed To>
  PendingMove start(const From& from, To&& to) {
    detail::refuse_temporaries<To>();
    return start_arrays(detail::array_ref(from, from.data()), detail::array_ref(to, detail::written(to)));
  }
  /// A temporary source would be gone before its last pieces are read, so this does not compile.
  template <Distributed From, Distributed To>
  requires detail::OwnsElements<From> PendingMove start(const From&& /*from*/, To&& /*to*/) {
    detail::refuse_temporaries<From>();
    return {};
  }

  /// For fields on a GPU: as `Halo::set_stream`.
  void set_stream(void* stream);

  /// Whether this stands for a plan.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  void open(const detail::ArrayRef& from, const detail::ArrayRef& to, const RedistributionSpec& spec);
  PendingMove start_arrays(const detail::ArrayRef& from, const detail::ArrayRef& to);

  friend struct detail::Access;
  static constexpr const char* type_name = "Redistribution";
  std::shared_ptr<detail::MoveState> state_;
};

/// Plans and runs a `Redistribution` once. Collective over the ranks of both arrays.
template <Distributed From, Distributed To>
void redistribute(const From& from, To&& to, const RedistributionSpec& spec = {}) {
  detail::redistribute_once(detail::array_ref(from, from.data()), detail::array_ref(to, detail::written(to)),
                            spec, "redistribute");
}

/// Copies all owned cells into `whole` on the rank `root` of the array's communicator: dense, in `order`,
/// with the components innermost. Other ranks' `whole` is ignored. Collective.
template <Distributed From, WritableRange Whole>
void gather(const From& from, Whole&& whole, int root = 0, Order order = Order::row_major) {
  const auto span = detail::as_span(whole);
  detail::move_whole(detail::array_ref(from, from.data()),
                     {span.data(), span.size(), element_type<detail::ValueOf<Whole>>, root, order}, true);
}

/// The same into a new vector, which is empty on the other ranks.
template <Distributed From>
requires requires { typename From::element_type; }
[[nodiscard]] auto gather(const From& from, int root = 0, Order order = Order::row_major) {
  std::vector<std::remove_const_t<typename From::element_type>> whole;
  const auto make_room = [&](std::size_t count) -> const void* {
    whole.resize(count);
    return whole.data();
  };
  detail::move_whole(detail::array_ref(from, from.data()),
                     {nullptr, 0, from.element(), root, order, make_room}, true);
  return whole;
}

/// The reverse of `gather`. Collective.
template <Contiguous Whole, Distributed To>
void scatter(const Whole& whole, To&& to, int root = 0, Order order = Order::row_major) {
  const auto span = detail::as_span(whole);
  detail::move_whole(detail::array_ref(to, detail::written(to)),
                     {span.data(), span.size(), element_type<detail::ValueOf<const Whole>>, root, order},
                     false);
}

}  // namespace haloport
