/// \file
#pragma once

#include <haloport/box.hpp>
#include <haloport/field.hpp>
#include <haloport/reduction.hpp>
#include <haloport/route.hpp>
#include <haloport/threads.hpp>

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace haloport {

/// Which ghosts an exchange fills.
enum class Stencil {
  box,   ///< faces, edges and corners
  star,  ///< faces only
};

/// On which sides of each axis.
enum class Sides { both, low, high };

/// A colour of the checkerboard: whether the sum of a cell's global indices is even or odd.
enum class Parity { both, even, odd };

/// How edges and corners reach their ranks.
enum class Corners {
  automatic,     ///< whichever needs fewer messages and waits; it behaves like `direct`
  direct,        ///< one message to every neighbour, all at once
  axis_by_axis,  ///< with the faces, one axis after another: two messages an axis
};

/// What an exchange does with the points that lie on a contact, and so are stored on both sides of it.
enum class Seam {
  copy,     ///< all get the value of the lowest tile, or within a tile that of the first point
  average,  ///< all get their mean
  leave,    ///< each keeps its own
};

/// Options of a `Halo`. One on an index map takes only `name`, `layers` and `components`.
struct HaloSpec {
  Stencil stencil = Stencil::box;
  /// What messages call the plan. Ranks compare it, which shows plans that were made in different orders.
  std::string name{};
  /// The axes whose ghosts are filled, such as `{0, 2}`. By default all. With a box stencil, the layers that
  /// travel include the other axes' ghosts as they stand, so a plan for each axis in turn fills the corners.
  Index axes{};
  /// The sides whose ghosts are filled.
  Sides sides = Sides::both;
  /// The most ghost layers to fill or to carry along, for each axis and side. By default all that are stored.
  /// On an index map it is one number: the last ring to fill.
  Ghosts layers{};
  /// The components that travel. By default all.
  std::vector<std::int64_t> components{};
  /// The cells that travel.
  Parity parity = Parity::both;
  Corners corners = Corners::automatic;
  /// For fields on a `BlockGrid`, which take no `axes`, `parity` or `corners`.
  Seam seam = Seam::copy;
};

/// What one exchange sends to another rank, and receives from it.
struct HaloPeer {
  int rank = no_rank;
  Route route = Route::mpi;
  std::int64_t bytes_sent = 0;
  std::int64_t bytes_received = 0;
};

/// A `Field`, a `BlockField`, a view of either, or an `AnyField`.
template <class F>
concept FieldLike = std::derived_from<std::remove_cvref_t<F>, FieldBase>;

/// A list of fields or of pointers to them, such as a `std::vector` of `Field<double>` or of `AnyField`.
template <class R>
concept FieldRange = std::ranges::random_access_range<R> && std::ranges::sized_range<R> &&
    std::is_lvalue_reference_v<std::ranges::range_reference_t<R>> &&
    FieldLike<std::remove_pointer_t<std::ranges::range_value_t<R>>>;

class PendingExchange;

namespace detail {

// For the Python package: other calls' waits leave it alone from now on. Any thread may call this.
HALOPORT_API void stop_advancing(const PendingExchange& pending) noexcept;

struct FieldRef {
  const FieldBase* field = nullptr;
  void* data = nullptr;
};

template <class F>
FieldRef writable(F& field) {
  static_assert(std::is_convertible_v<decltype(field.data()), void*>,
                "an exchange writes ghosts, so its fields cannot be const");
  return {&field, field.data()};
}

[[noreturn]] HALOPORT_API void refuse_null_field();

template <class F>
auto& field_in(F& entry) {
  if constexpr (std::is_pointer_v<F>) {
    if (entry == nullptr) refuse_null_field();
    return *entry;
  } else {
    return entry;
  }
}

// For the deduced type of a list whose fields are written.
template <class R>
constexpr void refuse_copies() {
  static_assert(
      std::is_reference_v<R> || std::ranges::view<R> || !OwnsElements<std::ranges::range_value_t<R>>,
      "a temporary list of Fields holds copies of them; list the fields as arguments, or pointers to them");
}

// The caller's fields, read in place so that an exchange allocates nothing.
class FieldList {
 public:
  template <class R, class Get>
  FieldList(R& range, Get /*get*/)
      : range_(std::addressof(range)),
        size_(std::ranges::size(range)),
        get_([](const void* r, std::size_t i) {
          return Get{}(
              std::ranges::begin(*static_cast<R*>(const_cast<void*>(r)))[static_cast<std::ptrdiff_t>(i)]);
        }) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  FieldRef operator[](std::size_t i) const { return get_(range_, i); }

 private:
  const void* range_;
  std::size_t size_;
  FieldRef (*get_)(const void*, std::size_t);
};

struct GetRef {
  FieldRef operator()(const FieldRef& ref) const { return ref; }
};
struct GetLayout {
  template <class F>
  FieldRef operator()(const F& entry) const {
    return {&field_in(entry), nullptr};
  }
};
struct GetWritable {
  template <class F>
  FieldRef operator()(F& entry) const {
    return writable(field_in(entry));
  }
};

}  // namespace detail

/// An exchange, an accumulation or a combination in flight, to be finished or cancelled. Destroying it never
/// waits. If it was neither, and no exception is unwinding, the plan's next use is refused.
class [[nodiscard]] HALOPORT_API PendingExchange {
 public:
  /// Nothing in flight.
  PendingExchange() = default;
  PendingExchange(PendingExchange&& other) noexcept;
  PendingExchange& operator=(PendingExchange&& other) noexcept;
  ~PendingExchange();

  /// Takes what has arrived, without waiting, and tells whether that was all.
  [[nodiscard]] bool test();
  /// Waits until all has arrived. Does nothing if it has.
  void finish();
  /// Gives up what has not arrived, without waiting, and leaves the fields alone from then on. The plan stays
  /// usable. Does nothing if all has arrived.
  void cancel() noexcept;

  /// As `Halo::interior` and `Halo::rims`. The interior of an accumulation gets nothing from other ranks.
  [[nodiscard]] LocalBox interior() const;
  [[nodiscard]] std::span<const LocalBox> rims() const;
  /// The same for one of this rank's blocks.
  [[nodiscard]] LocalBox interior(std::size_t block) const;
  [[nodiscard]] std::span<const LocalBox> rims(std::size_t block) const;
  /// As `Halo::interior_entries` and `Halo::rim_entries`.
  [[nodiscard]] std::span<const std::int64_t> interior_entries() const;
  [[nodiscard]] std::span<const std::int64_t> rim_entries() const;

 private:
  friend class Halo;
  friend void detail::stop_advancing(const PendingExchange& pending) noexcept;
  friend struct detail::Access;
  static constexpr const char* type_name = "PendingExchange";
  std::shared_ptr<detail::HaloState> state_;
  bool in_flight_ = false;
  bool accumulates_ = false;
};

/// A plan for filling the ghosts of one or more fields. It keeps their layouts, never their data, and
/// serves any fields that are laid out the same.
class HALOPORT_API Halo {
 public:
  /// No plan, until one is assigned.
  Halo() = default;

  /// A plan for these fields of one grid or index map, which travel together. Collective over its ranks.
  template <FieldLike... F>
  explicit Halo(const F&... fields) : Halo(HaloSpec{}, fields...) {}
  template <FieldLike First, FieldLike... Rest>
  Halo(const HaloSpec& spec, const First& first, const Rest&... rest) {
    const std::array<detail::FieldRef, 1 + sizeof...(Rest)> refs{{{&first}, {&rest}...}};
    open(spec, {refs, detail::GetRef{}});
  }

  /// For one field, the spec may come last, as in the other constructors.
  template <FieldLike F>
  Halo(const F& field, const HaloSpec& spec) : Halo(spec, field) {}

  /// The same, for a list made at run time.
  template <FieldRange R>
  explicit Halo(const R& fields) : Halo(HaloSpec{}, fields) {}
  template <FieldRange R>
  Halo(const HaloSpec& spec, const R& fields) {
    open(spec, {fields, detail::GetLayout{}});
  }

  Halo(Halo&&) noexcept = default;
  Halo& operator=(Halo&&) noexcept = default;

  /// Fills the ghosts. Every rank of the grid calls it, and waits only for its neighbours.
  template <FieldLike... F>
  void exchange(F&&... fields) {
    const std::array<detail::FieldRef, sizeof...(F)> refs{detail::writable(fields)...};
    exchange_list({refs, detail::GetRef{}});
  }
  template <FieldRange R>
  void exchange(R&& fields) {
    detail::refuse_copies<R>();
    exchange_list({fields, detail::GetWritable{}});
  }

  /// Sends, fills the ghosts whose cells this rank owns itself, and returns. Owned cells may be written at
  /// once, except with `Corners::axis_by_axis` or a wall's callback that reads them. The fields' elements
  /// must exist until the exchange is finished or cancelled.
  template <FieldLike... F>
  PendingExchange start(F&&... fields) {
    detail::refuse_temporaries<F...>();
    const std::array<detail::FieldRef, sizeof...(F)> refs{detail::writable(fields)...};
    return start_list({refs, detail::GetRef{}});
  }
  template <FieldRange R>
  PendingExchange start(R&& fields) {
    detail::refuse_copies<R>();
    return start_list({fields, detail::GetWritable{}});
  }

  /// The transpose of `exchange`: adds every ghost to the cell that it stands for, in a fixed order, and
  /// leaves the ghosts that an exchange fills as they were. Every rank of the grid calls it, and waits only
  /// for its neighbours.
  template <FieldLike... F>
  void accumulate(F&&... fields) {
    accumulate(Reduction::sum, fields...);
  }
  template <FieldRange R>
  void accumulate(R&& fields) {
    detail::refuse_copies<R>();
    accumulate(Reduction::sum, fields);
  }
  /// The same with `Reduction::min` or `Reduction::max`.
  template <FieldLike... F>
  void accumulate(Reduction how, F&&... fields) {
    start_accumulate(how, fields...).finish();
  }
  template <FieldRange R>
  void accumulate(Reduction how, R&& fields) {
    detail::refuse_copies<R>();
    start_accumulate(how, fields).finish();
  }

  /// Sends the ghosts, adds those whose cells this rank owns itself, and returns. Until it is finished, leave
  /// the rims alone, and with `Corners::axis_by_axis` or `axes` the ghosts too.
  template <FieldLike... F>
  PendingExchange start_accumulate(F&&... fields) {
    detail::refuse_temporaries<F...>();
    return start_accumulate(Reduction::sum, fields...);
  }
  template <FieldRange R>
  PendingExchange start_accumulate(R&& fields) {
    detail::refuse_copies<R>();
    return start_accumulate(Reduction::sum, fields);
  }
  template <FieldLike... F>
  PendingExchange start_accumulate(Reduction how, F&&... fields) {
    detail::refuse_temporaries<F...>();
    const std::array<detail::FieldRef, sizeof...(F)> refs{detail::writable(fields)...};
    return start_accumulate_list(how, {refs, detail::GetRef{}});
  }
  template <FieldRange R>
  PendingExchange start_accumulate(Reduction how, R&& fields) {
    detail::refuse_copies<R>();
    return start_accumulate_list(how, {fields, detail::GetWritable{}});
  }

  /// For a shared index map: gives every entry the sum of all entries with its id, with the same bits on
  /// every rank. Every rank calls it, and waits only for its neighbours.
  template <FieldLike... F>
  void combine(F&&... fields) {
    combine(Reduction::sum, fields...);
  }
  template <FieldRange R>
  void combine(R&& fields) {
    detail::refuse_copies<R>();
    combine(Reduction::sum, fields);
  }
  /// The same with `Reduction::min` or `Reduction::max`.
  template <FieldLike... F>
  void combine(Reduction how, F&&... fields) {
    start_combine(how, fields...).finish();
  }
  template <FieldRange R>
  void combine(Reduction how, R&& fields) {
    detail::refuse_copies<R>();
    start_combine(how, fields).finish();
  }

  /// Sends the rim entries and returns. Leave those alone until it is finished. The interior entries are read
  /// only then, by `finish` or by a `test` that returns true, so they can be computed meanwhile.
  template <FieldLike... F>
  PendingExchange start_combine(F&&... fields) {
    detail::refuse_temporaries<F...>();
    return start_combine(Reduction::sum, fields...);
  }
  template <FieldRange R>
  PendingExchange start_combine(R&& fields) {
    detail::refuse_copies<R>();
    return start_combine(Reduction::sum, fields);
  }
  template <FieldLike... F>
  PendingExchange start_combine(Reduction how, F&&... fields) {
    detail::refuse_temporaries<F...>();
    const std::array<detail::FieldRef, sizeof...(F)> refs{detail::writable(fields)...};
    return start_combine_list(how, {refs, detail::GetRef{}});
  }
  template <FieldRange R>
  PendingExchange start_combine(Reduction how, R&& fields) {
    detail::refuse_copies<R>();
    return start_combine_list(how, {fields, detail::GetWritable{}});
  }

  /// For fields on a GPU: from now on the plan's work comes after what is queued on this `cudaStream_t`, and
  /// before what is queued later. Without a stream, each call waits for the whole GPU, before and after.
  void set_stream(void* stream);

  /// The owned cells from which a stencil as wide as the widest ghosts reaches no ghost that `start` leaves
  /// unfilled.
  [[nodiscard]] LocalBox interior() const;
  /// The other owned cells, in disjoint boxes.
  [[nodiscard]] std::span<const LocalBox> rims() const;
  /// The same for one of this rank's blocks. The cells at a seam belong to the rims.
  [[nodiscard]] LocalBox interior(std::size_t block) const;
  [[nodiscard]] std::span<const LocalBox> rims(std::size_t block) const;
  /// On an index map, in place of `rims`: the entries that another rank has as ghosts, or shares, in
  /// ascending order.
  [[nodiscard]] std::span<const std::int64_t> rim_entries() const;
  /// In place of `interior`: the other entries, without the ghosts.
  [[nodiscard]] std::span<const std::int64_t> interior_entries() const;

  /// The other ranks that an exchange talks to, in rank order.
  [[nodiscard]] std::vector<HaloPeer> peers() const;
  /// The same, a line for each peer.
  [[nodiscard]] std::string describe() const;

  /// Whether this stands for a plan.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  void open(const HaloSpec& spec, const detail::FieldList& fields);
  void exchange_list(const detail::FieldList& fields);
  PendingExchange start_list(const detail::FieldList& fields);
  PendingExchange start_accumulate_list(Reduction how, const detail::FieldList& fields);
  PendingExchange start_combine_list(Reduction how, const detail::FieldList& fields);

  friend struct detail::Access;
  static constexpr const char* type_name = "Halo";
  std::shared_ptr<detail::HaloState> state_;
};

}  // namespace haloport
