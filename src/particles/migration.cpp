// Sending particles to their owners. Arrivals fill the places of those that leave, so the work grows with the
// particles that move, apart from one pass over the positions.
#include "core/checks.hpp"
#include "core/reducer.hpp"
#include "particles/particles_state.hpp"
#include "particles/positions.hpp"

#include <numeric>

namespace haloport::detail {

namespace {

// The rank's own slot has no other use in a migration, so it holds the strays.
constexpr EntryIndex slot_of_strays = 0;

constexpr std::string_view remedy_for_strays =
    "correct it, or have such particles removed with Strays::remove";

}  // namespace

template <class T>
void ParticlesState::route_by_position(ParticleArrays positions, std::size_t count) {
  const ParticleBox& geometry = box("");
  const Positions<T> x(positions);
  EntryIndex* const outside = lists_[0].room<EntryIndex>(count).data();
  const std::size_t found = find_outside(positions, count, geometry.inside(positions[0].number), outside);
  EntryIndex* const slots = lists_[1].room<EntryIndex>(found).data();
  EntryIndex* const wrapping = lists_[3].room<EntryIndex>(found).data();
  std::size_t leaving = 0;
  std::size_t staying = 0;
  for (const EntryIndex particle : std::span(outside, found)) {
    std::array<std::int64_t, max_axes> cell;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    std::size_t near = 0;
    bool is_near = true;
    bool is_stray = false;
    for (int axis = 0; axis < geometry.axes(); ++axis) {
      const ParticleAxis& along = geometry.along(axis);
      T position = x.get(particle, axis);
      if (!along.contains(position)) {
        is_stray |= !along.periodic || !std::isfinite(position);
        if (!is_stray) position = along.wrapped(position);
      }
      const std::int64_t index = cell[static_cast<std::size_t>(axis)] = along.cell(position);
      std::size_t slab = along.own;
      const auto has_it = [&](const NearSlab& each) {
        return index >= each.cells.start && index < each.cells.stop;
      };
      if (along.near.empty() || !has_it(along.near[slab]))
        slab = static_cast<std::size_t>(std::ranges::find_if(along.near, has_it) - along.near.begin());
      is_near &= slab < along.near.size();
      near = near * along.near.size() + slab;
    }
    if (is_stray && strays_ == Strays::refuse)
      fail(migrate_call_, ": particle ", particle, " is at ", geometry.position_text(positions, particle),
           ", which is beyond a wall or not finite; ", remedy_for_strays);
    const std::size_t slot = is_stray  ? 0
                             : is_near ? near_slots_[near]
                                       : messages_.slot_of(geometry.grid().owner(std::span(
                                             cell.data(), static_cast<std::size_t>(geometry.axes()))));
    const bool stays = slot == 0 && !is_stray;
    wrapping[staying] = outside[leaving] = particle;
    slots[leaving] = static_cast<EntryIndex>(slot);
    staying += stays ? 1U : 0U;
    leaving += stays ? 0U : 1U;
  }
  leavers_ = {outside, leaving};
  leavers_slots_ = {slots, leaving};
  wrapping_ = {wrapping, staying};
}

void ParticlesState::route_by_rank(const ParticleArray& destinations, std::size_t count) {
  const bool are_integers = destinations.number.kind == ElementType::Kind::signed_integer ||
                            destinations.number.kind == ElementType::Kind::unsigned_integer;
  if (!are_integers || destinations.components != 1 ||
      (destinations.length != static_cast<std::int64_t>(count) &&
       destinations.length != static_cast<std::int64_t>(count) + ghost_count()))
    fail(migrate_to_call_, ": the destinations are ", destinations.length, " of ",
         entries_text({&destinations, 1}), "; give an integer for each of the ", count, " particles");
  check_arrays({&destinations, 1}, migrate_to_call_.c_str());
  EntryIndex* const leavers = lists_[0].room<EntryIndex>(count).data();
  EntryIndex* const slots = lists_[1].room<EntryIndex>(count).data();
  std::size_t leaving = 0;
  with_real_type(destinations.number, [&]<class T>(T /*zero*/) {
    for (std::size_t particle = 0, own = static_cast<std::size_t>(comm_.rank()); particle < count;
         ++particle) {
      const auto rank = static_cast<std::int64_t>(
          static_cast<const T*>(destinations.data)[particle]);  // NOLINT(bugprone-signed-char-misuse)
      if (std::cmp_equal(rank, own)) continue;
      if (rank < (strays_ == Strays::remove ? no_rank : 0) || rank >= comm_.size())
        fail(migrate_to_call_, ": particle ", particle, " is for rank ", rank, ", but there are ",
             comm_.size(), "; ", rank == no_rank ? remedy_for_strays : "give one of those");
      leavers[leaving] = static_cast<EntryIndex>(particle);
      slots[leaving++] = rank == no_rank ? slot_of_strays
                                         : static_cast<EntryIndex>(messages_.slot_of(static_cast<int>(rank)));
    }
  });
  leavers_ = {leavers, leaving};
  leavers_slots_ = {slots, leaving};
  wrapping_ = {};
}

// `positions` is one array: of points, or of the axis `first_axis`.
void ParticlesState::wrap(const ParticleArray& positions, std::size_t first_axis, Indices particles,
                          std::size_t count) const {
  const ParticleBox& geometry = box("");
  with_position_type(positions, [&]<class T>(T /*zero*/) {
    const Positions<T> x({&positions, 1});
    for (int component = 0;
         component < positions.components && static_cast<int>(first_axis) + component < geometry.axes();
         ++component) {
      const ParticleAxis& along = geometry.along(static_cast<int>(first_axis) + component);
      for (std::size_t i = 0; along.periodic && i < count; ++i) {
        const std::int64_t particle = particles.empty() ? static_cast<std::int64_t>(i) : particles[i];
        if (const T position = x.get(particle, component); !along.contains(position))
          x.set(particle, component, along.wrapped(position));
      }
    }
  });
}

void ParticlesState::pack_leavers(ParticleArrays arrays, std::size_t positions) {
  slot_ends_.assign(messages_.slots(), 0);
  const bool one_slot =
      std::ranges::adjacent_find(leavers_slots_, std::not_equal_to()) == leavers_slots_.end();
  const std::span by_slot = one_slot ? leavers_ : lists_[2].room<EntryIndex>(leavers_.size());
  if (one_slot && !leavers_.empty())
    std::fill(slot_ends_.begin() + leavers_slots_.front(), slot_ends_.end(), leavers_.size());
  if (!one_slot) {
    for (const EntryIndex slot : leavers_slots_) ++slot_ends_[static_cast<std::size_t>(slot)];
    std::exclusive_scan(slot_ends_.begin(), slot_ends_.end(), slot_ends_.begin(), std::size_t{0});
    for (std::size_t i = 0; i < leavers_.size(); ++i)
      by_slot[slot_ends_[static_cast<std::size_t>(leavers_slots_[i])]++] = leavers_[i];
  }

  const std::size_t bytes = bytes_a_particle(arrays);
  next_removed_ = removed_buffers_[1].room(slot_ends_[0] * bytes);
  gather_entries(arrays, by_slot.first(slot_ends_[0]), next_removed_.data());
  for (std::size_t slot = 1; slot < slot_ends_.size(); ++slot) {
    const Indices listed = by_slot.first(slot_ends_[slot]).subspan(slot_ends_[slot - 1]);
    if (listed.empty()) continue;
    std::byte* const message = messages_.compose(slot, listed.size(), listed.size() * bytes).data();
    gather_entries(arrays, listed, message);
    for (std::size_t axis = 0; axis < positions; ++axis) {
      ParticleArray packed = arrays[axis];
      packed.data = message + axis * listed.size() * packed.entry_bytes();
      wrap(packed, axis, {}, listed.size());
    }
  }
}

std::int64_t ParticlesState::migrate(const ParticleArray* destinations, ParticleArrays arrays,
                                     std::size_t positions) {
  const diagnosis::Timed timed(counters_);
  const std::string& call = destinations != nullptr ? migrate_to_call_ : migrate_call_;
  std::size_t owned = 0;
  exchange_messages(call, arrays, [&] {
    owned = count_owned(arrays, positions, call.c_str());
    messages_.trim();
    for (ElasticBuffer& list : lists_) list.end_round();
    removed_buffers_[1].end_round();
    if (destinations != nullptr) route_by_rank(*destinations, owned);
    if (destinations == nullptr)
      with_position_type(arrays[0],
                         [&]<class T>(T /*zero*/) { route_by_position<T>(arrays.first(positions), owned); });
    pack_leavers(arrays, positions);
    return 0U;
  });

  std::size_t arrived = 0;
  for (const MessageExchange::Message& message : arrival_.messages = messages_.arrivals())
    arrived += message.count;
  std::swap(removed_buffers_[0], removed_buffers_[1]);
  removed_ = next_removed_;
  removed_count_ = slot_ends_[0];
  removed_signature_ = signature_of("", arrays);
  ghost_count_.reset();
  owned_ = static_cast<std::int64_t>(owned + arrived - leavers_.size());
  arrival_.kept = std::min(owned_, static_cast<std::int64_t>(owned));
  arrival_.filled = std::min(arrived, leavers_.size());
  arrival_.of_ghosts = false;
  return expect_arrays(arrays, positions, owned_);
}

void ParticlesState::keep(std::size_t array, const std::byte* from, std::byte* to) {
  ParticleArray written = arrival_.arrays[array];
  written.data = to;
  const std::size_t size = written.entry_bytes();
  if (from != to) std::copy_n(from, static_cast<std::size_t>(arrival_.kept) * size, to);
  if (arrival_.of_ghosts) return;

  const std::size_t before = bytes_a_particle(std::span(arrival_.arrays).first(array));
  Indices holes = leavers_;
  for (const auto& [rank, count, bytes] : arrival_.messages) {
    const std::size_t placed = std::min(count, holes.size());
    scatter_entries(&bytes[before * count], holes.first(placed), size, to);
    holes = holes.subspan(placed);
  }
  // The particles that stay beyond the new end fill the other holes, in their order.
  auto gone = std::ranges::lower_bound(holes, arrival_.kept);
  holes = {holes.begin(), gone};
  for (std::int64_t particle = arrival_.kept; const EntryIndex hole : holes) {
    for (; gone != Indices(leavers_).end() && *gone == particle; ++gone) ++particle;
    std::memcpy(to + static_cast<std::size_t>(hole) * size,
                from + static_cast<std::size_t>(particle++) * size, size);
  }
  if (array >= arrival_.positions) return;
  wrap(written, array, holes, holes.size());
  wrap(written, array, wrapping_,
       static_cast<std::size_t>(std::ranges::lower_bound(wrapping_, arrival_.kept) - wrapping_.begin()));
}

void ParticlesState::copy_removed(ParticleArrays arrays) const {
  constexpr const char* call = "Particles::copy_removed";
  if (removed_count_ == 0) return;
  check_arrays(arrays, call);
  if (signature_of("", arrays) != removed_signature_ ||
      std::ranges::min(arrays, {}, &ParticleArray::length).length < removed_count())
    fail(call, ": the arrays hold ", entries_text(arrays),
         "; give the types of the last migration, with room for ", counted(removed_count(), "particle"));
  for (const std::byte* next = removed_.data(); const ParticleArray& array : arrays) {
    const std::size_t bytes = removed_count_ * array.entry_bytes();
    std::memcpy(array.data, std::exchange(next, next + bytes), bytes);
  }
}

}  // namespace haloport::detail
