// Finding the images of a rank's particles that lie near any box. A message has their entries, and then a
// table of their shifts.
#include "particles/particles_state.hpp"
#include "particles/positions.hpp"

namespace haloport::detail {

namespace {

// Adds a particle to the lists of all combinations of near slabs that its images reach, from `axis` on.
template <class T>
void add_images(const ParticleBox& box, const Positions<T>& x, EntryIndex particle, int axis,
                std::size_t near, bool is_image, std::vector<std::vector<EntryIndex>>& lists) {
  if (axis == box.axes()) return is_image ? lists[near].push_back(particle) : void();
  const ParticleAxis& along = box.along(axis);
  const T position = x.get(particle, axis);
  for (std::size_t slab = 0; slab < along.near.size(); ++slab) {
    const auto image = static_cast<T>(position + along.near[slab].shift);
    const auto [low, high] = along.near[slab].reach;
    if (slab == along.own || (image >= low && image < high))
      add_images(box, x, particle, axis + 1, near * along.near.size() + slab, is_image || slab != along.own,
                 lists);
  }
}

std::array<double, max_axes> shift_of(const ParticleBox& box, std::size_t near) {
  std::array<double, max_axes> shift{};
  for (int axis = box.axes(); axis-- > 0; near /= box.along(axis).near.size())
    shift[static_cast<std::size_t>(axis)] = box.along(axis).near[near % box.along(axis).near.size()].shift;
  return shift;
}

}  // namespace

template <class T>
auto ParticlesState::list_images(ParticleArrays positions, std::size_t count) -> ImageLists {
  const ParticleBox& geometry = box("");
  const Positions<T> x(positions);
  ImageLists images(geometry.near_ranks().size());
  const auto add = [&](EntryIndex particle) {
    for (int axis = 0; axis < geometry.axes(); ++axis) {
      const ParticleAxis& along = geometry.along(axis);
      const Interval own = along.near.empty() ? Interval{} : along.near[along.own].cells;
      const std::int64_t cell = along.cell(x.get(particle, axis));
      if (along.contains(x.get(particle, axis)) && cell >= own.start && cell < own.stop) continue;
      fail(find_call_, ": particle ", particle, " is at ", geometry.position_text(positions, particle),
           ", outside this rank's cells; call Particles::migrate first");
    }
    add_images(geometry, x, particle, 0, 0, false, images);
  };
  for_each_outside(
      positions, count, geometry.interior(positions[0].number),
      [&](std::span<const Outside> on_rim) { std::ranges::for_each(on_rim, add, &Outside::particle); });
  return images;
}

GhostLists ParticlesState::pack_images(ParticleArrays arrays, const ImageLists& images) {
  std::vector<std::vector<EntryIndex>> listed(messages_.slots());
  std::vector<std::vector<ShiftedGhosts>> tables(messages_.slots());
  for (std::size_t near = 0; near < images.size(); ++near) {
    std::vector<EntryIndex>& list = listed[near_slots_[near]];
    const ShiftedGhosts shifted{std::ssize(list), std::ssize(images[near]), shift_of(box(""), near)};
    if (shifted.count > 0 && shifted.shift != ShiftedGhosts().shift)
      tables[near_slots_[near]].push_back(shifted);
    list.insert(list.end(), images[near].begin(), images[near].end());
  }
  GhostLists lists;
  for (std::size_t slot = 0; slot < listed.size(); ++slot) {
    const std::size_t bytes = listed[slot].size() * bytes_a_particle(arrays);
    const std::span table = std::as_bytes(std::span(tables[slot]));
    const std::span message = messages_.compose(slot, listed[slot].size(), bytes + table.size());
    gather_entries(arrays, listed[slot], message.data());
    std::ranges::copy(table, message.subspan(bytes).begin());
    lists.peers[messages_.rank_of(slot)].sent = EntryList(std::move(listed[slot]));
  }
  return lists;
}

std::int64_t ParticlesState::find_ghosts(ParticleArrays arrays, std::size_t positions) {
  const diagnosis::Timed timed(counters_);
  std::size_t owned = 0;
  GhostLists lists;
  const unsigned news = exchange_messages(find_call_, arrays, [&] {
    owned = count_owned(arrays, positions, find_call_.c_str());
    if (!has_reach_)
      fail(find_call_,
           ": these particles have no reach, so there can be no ghosts; give one when you make them");
    with_position_type(arrays[0], [&]<class T>(T /*zero*/) {
      lists = pack_images(arrays, list_images<T>(arrays.first(positions), owned));
    });
    return ghosts_.needs_edges(lists, arrays) ? some_need_edges : 0U;
  });

  auto length = static_cast<std::int64_t>(owned);
  for (const auto& [rank, count, bytes] : arrival_.messages = messages_.arrivals()) {
    for (std::size_t at = count * bytes_a_particle(arrays); at < bytes.size(); at += sizeof(ShiftedGhosts)) {
      std::memcpy(static_cast<void*>(&lists.shifted.emplace_back()), &bytes[at], sizeof(ShiftedGhosts));
      lists.shifted.back().first += length;
    }
    lists.peers[rank].first = length;
    length += lists.peers[rank].received = static_cast<std::int64_t>(count);
  }
  ghosts_.use(std::move(lists), (news & some_need_edges) != 0);
  arrival_.kept = owned_ = static_cast<std::int64_t>(owned);
  arrival_.filled = 0;
  arrival_.only_appends = true;
  ghost_count_ = length - owned_;
  return expect_arrays(arrays, positions, length);
}

}  // namespace haloport::detail
