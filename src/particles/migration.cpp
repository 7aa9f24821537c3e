// Sending particles to their owners. Arrivals fill the places of those that leave, so the work grows with the
// particles that move, apart from one pass over the positions.
#include "core/checks.hpp"
#include "core/reducer.hpp"
#include "particles/particles_state.hpp"
#include "particles/positions.hpp"

#include <bit>
#include <numeric>

namespace haloport::detail {

namespace {

// The rank's own slot has no other use in a migration, so it holds the strays.
constexpr EntryIndex slot_of_strays = 0;

enum : std::size_t { leavers_list, slots_list, by_slot_list, wrapping_list, wrapping_axes_list };

constexpr std::string_view remedy_for_strays =
    "correct it, or have such particles removed with Strays::remove";

// `positions` is one array: of points, or of the axis `first_axis`. `which(i)` gives a particle, and the axes
// to wrap.
template <class Which>
void wrap_positions(const ParticleBox& box, const ParticleArray& positions, std::size_t first_axis,
                    std::size_t count, const Which& which) {
  const std::uint32_t in_array = ((1U << positions.components) - 1) << first_axis & ((1U << box.axes()) - 1);
  with_position_type(positions, [&]<class T>(T /*zero*/) {
    const Positions<T> x({&positions, 1});
    const std::array wraps = near_wraps<T>(box);
    for (std::size_t i = 0; i < count; ++i) {
      const Outside next = which(i);
      for (std::uint32_t rest = next.axes & in_array; rest != 0; rest &= rest - 1) {
        const int axis = std::countr_zero(rest);
        const int component = axis - static_cast<int>(first_axis);
        const NearWrap<T>& near = wraps[static_cast<std::size_t>(axis)];
        const T position = x.get(next.particle, component);
        x.set(next.particle, component,
              near.is_inside(near(position)) ? near(position) : box.along(axis).wrapped(position));
      }
    }
  });
}

}  // namespace

// Negative for a stray.
template <class T>
EntryIndex ParticlesState::slot_far_away(ParticleArrays positions, EntryIndex particle) {
  const ParticleBox& geometry = box("");
  Index cell;
  for (int axis = 0; axis < geometry.axes(); ++axis) {
    const ParticleAxis& along = geometry.along(axis);
    const T position = Positions<T>(positions).get(particle, axis);
    if (along.contains(position) || (along.periodic && std::isfinite(position))) {
      cell.push_back(along.cell(along.wrapped(position)));
    } else if (strays_ == Strays::remove) {
      return -1;
    } else {
      fail(migrate_call_, ": particle ", particle, " is at ", geometry.position_text(positions, particle),
           ", which is beyond a wall or not finite; ", remedy_for_strays);
    }
  }
  return static_cast<EntryIndex>(messages_.slot_of(geometry.grid().owner(cell)));
}

template <class T>
void ParticlesState::route_by_position(ParticleArrays positions, std::size_t count) {
  const ParticleBox& geometry = box("");
  const Positions<T> x(positions);
  const std::array wraps = near_wraps<T>(geometry);
  const std::span<const NearPlace> places = near_places_;
  const std::span<const std::size_t> near_slots = near_slots_;
  const std::uint32_t all_axes = (1U << places.size()) - 1;
  std::size_t own_place = 0;
  for (const NearPlace& along : places) own_place += along.own();
  leavers_ = leavers_slots_ = wrapping_ = {};
  for_each_outside(
      positions, count, geometry.inside(positions[0].number), [&](std::span<const Outside> outside) {
        std::size_t left = leavers_.size();
        std::size_t stayed = wrapping_.size();
        EntryIndex* const leavers = lists_[leavers_list].room<EntryIndex>(left + outside.size(), left).data();
        EntryIndex* const slots = lists_[slots_list].room<EntryIndex>(left + outside.size(), left).data();
        EntryIndex* const wrapping =
            lists_[wrapping_list].room<EntryIndex>(stayed + outside.size(), stayed).data();
        std::uint8_t* const wrapping_axes =
            lists_[wrapping_axes_list].room<std::uint8_t>(stayed + outside.size(), stayed).data();
        for (const auto [particle, axes] : outside) {
          std::size_t place = own_place;
          // Further numbers of a point are outside only if they are not finite, which does not count.
          for (std::uint32_t rest = axes & all_axes; rest != 0; rest &= rest - 1) {
            const auto axis = static_cast<std::size_t>(std::countr_zero(rest));
            const T position = wraps[axis](x.get(particle, static_cast<int>(axis)));
            place += wraps[axis].is_inside(position) ? places[axis](position) - places[axis].own()
                                                     : NearPlace::far;
          }
          const EntryIndex slot = place < near_slots.size() ? static_cast<EntryIndex>(near_slots[place])
                                                            : slot_far_away<T>(positions, particle);
          wrapping[stayed] = leavers[left] = particle;
          wrapping_axes[stayed] = static_cast<std::uint8_t>(axes);
          slots[left] = std::max(slot, slot_of_strays);
          stayed += std::size_t{slot == 0};
          left += std::size_t{slot != 0};
        }
        leavers_ = {leavers, left};
        leavers_slots_ = {slots, left};
        wrapping_ = {wrapping, stayed};
        wrapping_axes_ = wrapping_axes;
      });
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
  with_real_type(destinations.number, [&]<class T>(T /*zero*/) {
    const std::span ranks(static_cast<const T*>(destinations.data), count);
    const auto leaves = [own = comm_.rank()](T rank) { return static_cast<std::int64_t>(rank) != own; };
    leavers_ =
        lists_[leavers_list].room<EntryIndex>(static_cast<std::size_t>(std::ranges::count_if(ranks, leaves)));
    leavers_slots_ = lists_[slots_list].room<EntryIndex>(leavers_.size());
    for (std::size_t particle = 0, left = 0; particle < count; ++particle) {
      if (!leaves(ranks[particle])) continue;
      const auto rank = static_cast<std::int64_t>(ranks[particle]);  // NOLINT(bugprone-signed-char-misuse)
      if (rank < (strays_ == Strays::remove ? no_rank : 0) || rank >= comm_.size())
        fail(migrate_to_call_, ": particle ", particle, " is for rank ", rank, ", but there are ",
             comm_.size(), "; ", rank == no_rank ? remedy_for_strays : "give one of those");
      leavers_[left] = static_cast<EntryIndex>(particle);
      leavers_slots_[left++] = rank == no_rank
                                   ? slot_of_strays
                                   : static_cast<EntryIndex>(messages_.slot_of(static_cast<int>(rank)));
    }
  });
  wrapping_ = {};
}

void ParticlesState::pack_leavers(ParticleArrays arrays, std::size_t positions) {
  slot_ends_.assign(messages_.slots(), 0);
  const bool one_slot =
      std::ranges::adjacent_find(leavers_slots_, std::not_equal_to()) == leavers_slots_.end();
  const std::span by_slot = one_slot ? leavers_ : lists_[by_slot_list].room<EntryIndex>(leavers_.size());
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
      wrap_positions(box(""), packed, axis, listed.size(), [](std::size_t i) {
        return Outside{static_cast<EntryIndex>(i), ~0U};
      });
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
  mark_.clear();
  owned_ = static_cast<std::int64_t>(owned + arrived - leavers_.size());
  arrival_.kept = std::min(owned_, static_cast<std::int64_t>(owned));
  arrival_.filled = std::min(arrived, leavers_.size());
  arrival_.only_appends = false;
  return expect_arrays(arrays, positions, owned_);
}

void ParticlesState::keep(std::size_t array, const std::byte* from, std::byte* to) {
  ParticleArray written = arrival_.arrays[array];
  written.data = to;
  const std::size_t size = written.entry_bytes();
  if (from != to) std::copy_n(from, static_cast<std::size_t>(arrival_.kept) * size, to);
  if (arrival_.only_appends) return;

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
  wrap_positions(box(""), written, array, holes.size(), [&](std::size_t i) {
    return Outside{holes[i], ~0U};
  });
  const auto in_place =
      static_cast<std::size_t>(std::ranges::lower_bound(wrapping_, arrival_.kept) - wrapping_.begin());
  wrap_positions(box(""), written, array, in_place, [&](std::size_t i) {
    return Outside{wrapping_[i], wrapping_axes_[i]};
  });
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
