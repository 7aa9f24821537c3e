/// \file
/// Particles in the caller's own arrays.
#pragma once

#include <haloport/comm.hpp>
#include <haloport/data.hpp>
#include <haloport/field.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace haloport {

namespace detail {
template <class R>
concept RealRange = std::ranges::common_range<const R> && std::floating_point<std::ranges::range_value_t<R>>;
}

/// A real number for each axis.
struct Lengths : std::vector<double> {
  /// The default.
  Lengths() = default;
  /// One for every axis: `.reach = 0.5`.
  template <std::convertible_to<double> T>
  Lengths(T length) : vector(1, static_cast<double>(length)), bare(true) {}
  /// One for each axis: `.high = {4.0, 2.0}`.
  Lengths(std::initializer_list<double> list) : vector(list) {}
  template <detail::RealRange R>
  Lengths(const R& list) : vector(std::ranges::begin(list), std::ranges::end(list)) {}

  bool bare = false;
};

/// What becomes of a particle that lies beyond a wall, has a position that is not finite, or is sent to
/// `no_rank`.
enum class Strays {
  refuse,  ///< the migration throws on all ranks, and changes nothing
  remove,  ///< it leaves the arrays, and `Particles::copy_removed` has it
};

/// Options of `Particles`.
struct ParticleSpec {
  /// Where the grid's first cell begins. By default at 0.
  Lengths low{};
  /// Where its last cell ends. By default each cell is 1 long.
  Lengths high{};
  /// How far beyond this rank's box `find_ghosts` looks, in the units of the positions. That call needs it.
  Lengths reach{};
  Strays strays = Strays::refuse;
  /// What messages call the particles.
  std::string name{};
};

class Particles;
class PendingGhosts;

namespace detail {

class ParticlesState;

// The one expression that gives a position's cell along an axis.
struct CellScale {
  [[nodiscard]] std::int64_t operator()(double position) const noexcept {
    constexpr double beyond_all = 0x1p62;
    return std::min(static_cast<std::int64_t>(std::min(std::max(0.0, (position - low) * scale), beyond_all)),
                    last);
  }

  double low = 0;
  double scale = 0;
  std::int64_t last = 0;
};

// An array with an entry for each particle, as compiled code sees it.
struct ParticleArray {
  [[nodiscard]] std::size_t entry_bytes() const noexcept {
    return number.size * static_cast<std::size_t>(components);
  }

  void* data = nullptr;
  std::int64_t length = 0;
  ElementType number{};
  std::int64_t components = 1;
  std::uint64_t layout = 0;  // tells apart records of one size, where a language knows their members
};
using ParticleArrays = std::span<const ParticleArray>;

template <class T>
struct NumberIn {
  using Type = T;
};
template <class T, std::size_t N>
struct NumberIn<std::array<T, N>> : NumberIn<T> {};
template <class T, std::size_t N>
struct NumberIn<T[N]> : NumberIn<T> {};  // NOLINT(modernize-avoid-c-arrays)

template <class A>
using NumberOf = typename NumberIn<std::ranges::range_value_t<A>>::Type;

template <Contiguous A>
ParticleArray particle_array(A& array) noexcept {
  using Value = std::ranges::range_value_t<A>;
  constexpr ElementType number = element_type<NumberOf<A>>;
  return {const_cast<Value*>(std::ranges::data(array)), std::ranges::ssize(array), number,
          sizeof(Value) / number.size};
}

template <class... A>
std::array<ParticleArray, sizeof...(A)> particle_arrays(A&... arrays) noexcept {
  return {particle_array(arrays)...};
}

template <class P>
concept ArrayForEachAxis = requires {
  std::tuple_size<std::remove_cvref_t<P>>::value;
}
&&Contiguous<std::remove_reference_t<std::tuple_element_t<0, std::remove_cvref_t<P>>>>;

// For the deduced type of positions that a call writes. A tuple from `std::tie` refers to the caller's
// arrays.
template <class P>
constexpr void refuse_copied_positions() {
  if constexpr (ArrayForEachAxis<P> && !std::is_reference_v<P>) {
    refuse_copied_positions<std::tuple_element_t<0, P>>();
  } else {
    static_assert(std::is_reference_v<P> || std::ranges::borrowed_range<P>,
                  "these positions are a copy; give your own array, or std::tie(x, y, z)");
  }
}

// Calls `use` with the number of arrays of positions, those arrays, and the others.
template <class Use, class P, class... A>
decltype(auto) with_positions(const Use& use, P& positions, A&... arrays) {
  if constexpr (ArrayForEachAxis<P>) {
    return std::apply([&](auto&... axes) { return use(sizeof...(axes), axes..., arrays...); }, positions);
  } else {
    return use(std::size_t{1}, positions, arrays...);
  }
}

enum class GhostCall { exchange, exchange_positions, accumulate };

// The steps of the calls, on arrays of any types. The first `positions` arrays hold the positions.
class HALOPORT_API ParticleSteps {
 public:
  explicit ParticleSteps(const Particles& particles);

  // These four change no array, and return the arrays' new length.
  [[nodiscard]] std::int64_t migrate(ParticleArrays arrays, std::size_t positions) const;
  [[nodiscard]] std::int64_t migrate_to(const ParticleArray& destinations, ParticleArrays arrays) const;
  [[nodiscard]] std::int64_t find_ghosts(ParticleArrays arrays, std::size_t positions) const;
  [[nodiscard]] std::int64_t drop_ghosts(ParticleArrays arrays) const;
  // Then each array gets the entries that fit into its old length. `to` may be `from`.
  void keep(std::size_t array, const void* from, void* to) const;
  // For a caller who numbers the arrays by hand, before one is resized.
  void check_place(std::size_t array, const ParticleArray& given) const;
  // And then, when it has its new length, the others.
  void append(std::size_t array, const ParticleArray& longer) const;

  void copy_removed(ParticleArrays arrays) const;
  void run(GhostCall call, ParticleArrays arrays) const;
  PendingGhosts start(GhostCall call, ParticleArrays arrays) const;
  [[nodiscard]] Cuts balanced_cuts(ParticleArrays positions) const;
  [[nodiscard]] std::int64_t owned_in(const ParticleArray& array, const char* call) const;
  [[nodiscard]] AnyField field(const ParticleArray& array) const;

  template <Resizable... A>
  void place(std::int64_t length, A&... arrays) const {
    std::size_t kept = 0;
    std::size_t appended = 0;
    (keep(kept++, arrays.data(), arrays.data()), ...);
    ((arrays.resize(static_cast<std::size_t>(length)), append(appended++, particle_array(arrays))), ...);
  }

 private:
  const Particles* particles_;
  ParticlesState* state_;
};

HALOPORT_API void stop_advancing(const PendingGhosts& pending) noexcept;

}  // namespace detail

/// An exchange or an accumulation of ghost particles in flight, to be finished or cancelled. Destroying it
/// never waits. If it was neither, and no exception is unwinding, the next call on the particles is refused.
class [[nodiscard]] HALOPORT_API PendingGhosts {
 public:
  /// Nothing in flight.
  PendingGhosts() = default;
  PendingGhosts(PendingGhosts&& other) noexcept = default;
  PendingGhosts& operator=(PendingGhosts&& other) noexcept;
  ~PendingGhosts();

  /// Takes what has arrived, without waiting, and tells whether that was all.
  [[nodiscard]] bool test();
  /// Waits until all has arrived. Does nothing if it has.
  void finish();
  /// Gives up what has not arrived, without waiting, and leaves the arrays alone from then on. What the call
  /// was to write is undefined.
  void cancel() noexcept;

 private:
  friend void detail::stop_advancing(const PendingGhosts& pending) noexcept;
  friend struct detail::Access;
  std::shared_ptr<detail::ParticlesState> state_;  // null once it is over
};

/// Moves particles between ranks. It keeps no particle itself: each call takes the caller's arrays, with an
/// entry of any plain type for each. `positions` is one array of points, such as `std::array<double, 3>`, or
/// an array of `float` or `double` for each axis, as in `std::tie(x, y, z)`.
class HALOPORT_API Particles {
 public:
  /// No particles, until some are assigned.
  Particles() = default;
  /// Each particle belongs to the rank that owns its cell. Collective.
  explicit Particles(const Grid& grid, const ParticleSpec& spec = {});
  /// For a code with its own geometry, which uses `migrate_to`. The spec has no lengths. Collective.
  explicit Particles(const Comm& comm, const ParticleSpec& spec = {});

  Particles(Particles&&) noexcept = default;
  Particles& operator=(Particles&&) noexcept = default;

  /// Drops the ghosts, wraps the positions, and sends each particle to the owner of its cell, however far. It
  /// resizes every array. Collective: if it refuses, it does so on all ranks and changes no array.
  template <class P, detail::Resizable... A>
  void migrate(P&& positions, A&... arrays) {
    const auto move = [steps = detail::ParticleSteps(*this)](std::size_t axes, auto&... all) {
      steps.place(steps.migrate(detail::particle_arrays(all...), axes), all...);
    };
    detail::refuse_copied_positions<P>();
    detail::with_positions(move, positions, arrays...);
  }
  /// The same with a rank for each owned particle, in integers of any type.
  template <Contiguous D, detail::Resizable... A>
  void migrate_to(const D& destinations, A&... arrays) {
    const detail::ParticleSteps steps(*this);
    steps.place(steps.migrate_to(detail::particle_array(destinations), detail::particle_arrays(arrays...)),
                arrays...);
  }

  /// Replaces the ghosts: appends every periodic image of any rank's particles that lies within `reach` of
  /// this rank's box. The particles must lie in their boxes, as after `migrate`. Collective, and throws
  /// likewise.
  template <class P, detail::Resizable... A>
  void find_ghosts(P&& positions, A&... arrays) {
    const auto find = [steps = detail::ParticleSteps(*this)](std::size_t axes, auto&... all) {
      steps.place(steps.find_ghosts(detail::particle_arrays(all...), axes), all...);
    };
    detail::refuse_copied_positions<P>();
    detail::with_positions(find, positions, arrays...);
  }
  /// Cuts the ghosts off, so that particles can be created or destroyed. Involves no other rank.
  template <detail::Resizable... A>
  void drop_ghosts(A&... arrays) {
    const detail::ParticleSteps steps(*this);
    steps.place(steps.drop_ghosts(detail::particle_arrays(arrays...)), arrays...);
  }

  /// Gives the ghosts their owners' positions, shifted by the periods. Every rank calls it, and waits only
  /// for its neighbours. So it is with the next two.
  template <class P>
  void exchange_positions(P&& positions) {
    detail::refuse_copied_positions<P>();
    detail::with_positions(
        [&](std::size_t /*axes*/, auto&... all) { run(detail::GhostCall::exchange_positions, all...); },
        positions);
  }
  /// Gives the ghosts their owners' entries as they are. Each array has room for the ghosts.
  template <WritableRange... A>
  void exchange(A&&... arrays) {
    run(detail::GhostCall::exchange, arrays...);
  }
  /// Adds each ghost's entries to its owner's, by component and in a fixed order.
  template <WritableRange... A>
  void accumulate(A&&... arrays) {
    run(detail::GhostCall::accumulate, arrays...);
  }

  /// These three send and return. The arrays must stay where they are until the call is finished or
  /// cancelled. During an exchange the owned entries may be written.
  template <class P>
  PendingGhosts start_exchange_positions(P&& positions) {
    detail::refuse_copied_positions<P>();
    return detail::with_positions(
        [&](std::size_t /*axes*/, auto&... all) {
          return start(detail::GhostCall::exchange_positions, all...);
        },
        positions);
  }
  template <WritableRange... A>
  PendingGhosts start_exchange(A&&... arrays) {
    return start(detail::GhostCall::exchange, arrays...);
  }
  template <WritableRange... A>
  PendingGhosts start_accumulate(A&&... arrays) {
    return start(detail::GhostCall::accumulate, arrays...);
  }

  /// The ranks.
  [[nodiscard]] const Comm& comm() const;
  /// This rank's particles after the last `migrate` or `find_ghosts`. They come first in the arrays.
  [[nodiscard]] std::int64_t owned_count() const;
  /// The ghosts that follow them.
  [[nodiscard]] std::int64_t ghost_count() const;
  /// The global index of the cell in which a position lies, along an axis. This is what decides a particle's
  /// owner, so use it to deposit. Unchecked, and nothing is wrapped.
  [[nodiscard]] std::int64_t cell(int axis, double position) const noexcept {
    return cells_[static_cast<std::size_t>(axis)](position);
  }

  /// The strays that the last migration has removed from this rank.
  [[nodiscard]] std::int64_t removed_count() const;
  /// Makes these arrays hold them. They are like those of that migration. Involves no other rank.
  template <class P, detail::Resizable... A>
  void copy_removed(P&& positions, A&... arrays) const {
    const auto copy = [&](std::size_t /*axes*/, auto&... all) {
      (all.resize(static_cast<std::size_t>(removed_count())), ...);
      detail::ParticleSteps(*this).copy_removed(detail::particle_arrays(all...));
    };
    detail::refuse_copied_positions<P>();
    detail::with_positions(copy, positions, arrays...);
  }

  /// Cuts for a grid of the same cells and ranks, which give each slab of ranks about as many particles. The
  /// positions have no ghosts, which a new grid would take for particles. Collective.
  template <class P>
  [[nodiscard]] Cuts balanced_cuts(const P& positions) const {
    return detail::with_positions(
        [&](std::size_t /*axes*/, auto&... all) {
          return detail::ParticleSteps(*this).balanced_cuts(detail::particle_arrays(all...));
        },
        positions);
  }

  /// A view of an array's owned entries as a field of one axis, on which the ranks follow each other. It
  /// serves files, sums and `gather`, until the array changes its length. Collective.
  template <Contiguous A>
  [[nodiscard]] auto field(A& array) const {
    using Number = std::conditional_t<WritableRange<A&>, detail::NumberOf<A>, const detail::NumberOf<A>>;
    return detail::ParticleSteps(*this).field(detail::particle_array(array)).template as<Number>();
  }
  /// The particles that this rank should read from a dataset: an even share. Drop the ghosts first.
  /// Collective.
  [[nodiscard]] std::int64_t share_in_file(const std::filesystem::path& path, const std::string& name) const;

  /// This rank's particles, its neighbours and its buffers.
  [[nodiscard]] std::string describe() const;

  /// Whether this stands for particles.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  template <class... A>
  void run(detail::GhostCall call, A&... arrays) {
    static_assert((WritableRange<A&> && ...), "the ghosts are written, so their arrays cannot be const");
    detail::ParticleSteps(*this).run(call, detail::particle_arrays(arrays...));
  }
  template <class... A>
  PendingGhosts start(detail::GhostCall call, A&... arrays) {
    static_assert((WritableRange<A&> && ...), "the ghosts are written, so their arrays cannot be const");
    return detail::ParticleSteps(*this).start(call, detail::particle_arrays(arrays...));
  }

  friend struct detail::Access;
  static constexpr const char* type_name = "Particles";
  std::shared_ptr<detail::ParticlesState> state_;
  std::array<detail::CellScale, max_axes> cells_{};
};

}  // namespace haloport
