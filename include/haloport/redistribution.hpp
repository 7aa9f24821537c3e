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
#include <initializer_list>
#include <memory>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

namespace haloport {

class MatrixBase;

/// A field or a matrix, of any kind.
template <class A>
concept Distributed = std::derived_from<std::remove_cvref_t<A>, FieldBase> ||
    std::derived_from<std::remove_cvref_t<A>, MatrixBase>;

/// Where an axis is padded with zeros if the target is longer than the source, or cut if it is shorter.
enum class Resize {
  none,    ///< nowhere: the two are equally long
  end,     ///< after the last index, as for the half axis of a real FFT
  middle,  ///< between the positive and the negative frequencies. Nyquist's mode counts as a negative one.
};

/// Options of a `Redistribution`.
struct RedistributionSpec {
  /// For each axis of the target, the source's axis that it is: `{1, 0}` transposes. By default, the same.
  Index axes{};
  /// The ranks that make the call. By default those of the array that has more, which must include the
  /// other's.
  Comm comm{};
  /// What messages call the plan. Ranks compare it, which shows plans that were made in different orders.
  std::string name{};
  /// For each axis of the target, how it may differ from the source's. By default none may.
  std::vector<Resize> resize{};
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
  // Of a field on blocks, whose `data` is that of the first. A plan is made with the count alone.
  const AnyField* blocks = nullptr;
  std::size_t block_count = 0;
};

HALOPORT_API ArrayRef array_ref(const FieldBase& field, const void* data);
HALOPORT_API ArrayRef array_ref(const MatrixBase& matrix, const void* data);

template <class A>
void* written(A& array) {
  static_assert(std::is_convertible_v<decltype(array.data()), void*>, "what is written to cannot be const");
  return array.data();
}

// An entry of a list in braces, or of a range: an array, or a pointer to one.
template <bool Written>
struct ListedArray : ArrayRef {
  template <Distributed A>  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the concept excludes it
  ListedArray(A&& array) : ArrayRef(array_ref(array, array.data())) {
    refuse_temporaries<A>();
    if constexpr (Written) written(array);
  }
  template <Distributed A>
  ListedArray(A* array) : ListedArray(*array) {}
};

// The caller's arrays, read in place so that a run allocates nothing.
struct ArrayList {
  ArrayList(std::size_t count, const void* given, ArrayRef (*get)(const void*, std::size_t))
      : size(count), list(given), entry(get) {}
  explicit ArrayList(const ArrayRef& one)
      : ArrayList(1, &one,
                  [](const void* ref, std::size_t /*index*/) { return *static_cast<const ArrayRef*>(ref); }) {
  }

  ArrayRef operator[](std::size_t index) const { return entry(list, index); }

  std::size_t size;
  const void* list;
  ArrayRef (*entry)(const void* list, std::size_t index);
};

template <class R, class Entry>
concept RangeOf =
    std::ranges::random_access_range<R> && std::constructible_from<Entry, std::ranges::range_reference_t<R>>;

template <bool Written>
struct ArraysGiven : ArrayList {
  using Listed = ListedArray<Written>;

  explicit ArraysGiven(const ArrayList& arrays) : ArrayList(arrays) {}
  ArraysGiven(std::initializer_list<Listed> arrays)
      : ArrayList(arrays.size(), std::data(arrays), [](const void* first, std::size_t index) -> ArrayRef {
          return static_cast<const Listed*>(first)[index];
        }) {}
  template <RangeOf<Listed> R>  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): as above
  ArraysGiven(R&& arrays)
      : ArrayList(std::ranges::size(arrays), &arrays, [](const void* range, std::size_t index) -> ArrayRef {
          auto& all = *static_cast<std::remove_reference_t<R>*>(const_cast<void*>(range));
          return Listed(std::ranges::begin(all)[static_cast<std::ptrdiff_t>(index)]);
        }) {
    if constexpr (!std::ranges::borrowed_range<R>) refuse_temporaries<std::ranges::range_value_t<R>>();
  }
};

// Only for parameters. Calls take them as temporaries, since a stored one would outlive its list.
using Sources = ArraysGiven<false>;
using Targets = ArraysGiven<true>;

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

/// A plan for copying the owned cells of a field or matrix to another, which may be divided
/// and stored in any other way. It keeps layouts, never data, and serves any arrays that are laid out the
/// same. A rank that a grid leaves out gives an empty field for it. Between two index maps with the same
/// ids, entries go by their ids. A field on blocks goes with other blocks, or with a grid of its `domain()`.
class HALOPORT_API Redistribution {
 public:
  /// No plan, until one is assigned.
  Redistribution() = default;
  /// Collective over the ranks of both arrays.
  template <Distributed From, Distributed To>
  Redistribution(const From& from, const To& to, const RedistributionSpec& spec = {}) {
    open(detail::ArrayList(detail::array_ref(from, nullptr)),
         detail::ArrayList(detail::array_ref(to, nullptr)), spec);
  }
  /// For several sources and as many targets, which share their messages. A list stands in braces, as in `{u,
  /// v}`, or is a range of arrays or of pointers to them. The first pair gives the ranks.
  Redistribution(detail::Sources&& from, detail::Sources&& to, const RedistributionSpec& spec = {}) {
    open(from, to, spec);
  }

  Redistribution(Redistribution&&) noexcept = default;
  Redistribution& operator=(Redistribution&&) noexcept = default;

  /// Copies. Every rank calls it, and waits only for its peers. Ghosts are left alone.
  template <Distributed From, Distributed To>
  void run(const From& from, To&& to) {
    run(detail::Sources(detail::ArrayList(detail::array_ref(from, from.data()))),
        detail::Targets(detail::ArrayList(detail::array_ref(to, detail::written(to)))));
  }
  /// The same for several pairs.
  void run(detail::Sources&& from, detail::Targets&& to);
  /// Sends the first pieces and returns. Until it is finished, write neither array and do not read the
  /// target.
  template <Distributed From, Distributed To>
  PendingMove start(const From& from, To&& to) {
    detail::refuse_temporaries<To>();
    return start(detail::Sources(detail::ArrayList(detail::array_ref(from, from.data()))),
                 detail::Targets(detail::ArrayList(detail::array_ref(to, detail::written(to)))));
  }
  /// The same for several pairs.
  PendingMove start(detail::Sources&& from, detail::Targets&& to);
  /// A temporary source would be gone before its last pieces are read, so this does not compile.
  template <Distributed From, Distributed To>
  requires detail::OwnsElements<From> PendingMove start(const From&& /*from*/, To&& /*to*/) {
    detail::refuse_temporaries<From>();
    return {};
  }

  /// The way back, from the targets to the sources. It shares this plan's buffers and stream, so only one of
  /// the two runs at a time. Involves no other rank.
  [[nodiscard]] Redistribution reversed() const;

  /// For fields on a GPU: as `Halo::set_stream`.
  void set_stream(void* stream);

  /// Whether this stands for a plan.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  void open(const detail::ArrayList& from, const detail::ArrayList& to, const RedistributionSpec& spec);

  friend struct detail::Access;
  static constexpr const char* type_name = "Redistribution";
  std::shared_ptr<detail::MoveState> state_;
  bool backwards_ = false;
};

/// Plans and runs a `Redistribution` once. Collective over the ranks of both arrays.
template <Distributed From, Distributed To>
void redistribute(const From& from, To&& to, const RedistributionSpec& spec = {}) {
  detail::redistribute_once(detail::array_ref(from, from.data()), detail::array_ref(to, detail::written(to)),
                            spec, "redistribute");
}

/// Copies all owned cells into `whole` on the rank `root` of the array's communicator: dense, in `order`,
/// with the components innermost. An index map's entries come in the order of their ids. Other ranks' `whole`
/// is ignored. Collective.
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
