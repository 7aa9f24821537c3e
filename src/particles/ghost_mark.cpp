#include "particles/ghost_mark.hpp"

#include "core/text.hpp"
#include "particles/message_exchange.hpp"
#include "particles/positions.hpp"

#include <map>
#include <mutex>

namespace haloport::detail {

namespace {

struct GhostMarks {
  std::mutex mutex;
  std::map<std::uint64_t, MarkedArray> by_number;
  std::uint64_t made = 0;
};

// Never destroyed, since static `Particles` may outlive it.
GhostMarks& ghost_marks() {
  static auto* const marks = new GhostMarks;
  return *marks;
}

double coordinate_of(const ParticleArray& array, std::int64_t entry, int axis) {
  return array.number.size == sizeof(float) ? Positions<float>({&array, 1}).get(entry, axis)
                                            : Positions<double>({&array, 1}).get(entry, axis);
}

bool has_mark(const ParticleArray& array, const MarkedArray& mark, double share_of_tolerance = 1) {
  if (array.length != mark.array.length || array.number != mark.array.number ||
      array.components != mark.array.components)
    return false;
  for (int axis = 0; axis < mark.axes; ++axis) {
    const auto at = static_cast<std::size_t>(axis);
    if (!(std::abs(coordinate_of(array, mark.owned, axis) - mark.first_ghost[at]) <=
              share_of_tolerance * mark.tolerance[at] &&
          std::abs(coordinate_of(array, array.length - 1, axis) - mark.last_ghost[at]) <=
              share_of_tolerance * mark.tolerance[at]))
      return false;
  }
  return true;
}

}  // namespace

GhostMark::GhostMark(int ranks) : ranks_(ranks) {
  const std::scoped_lock lock(ghost_marks().mutex);
  number_ = ghost_marks().made++;
}

GhostMark::~GhostMark() {
  constexpr std::ptrdiff_t most_orphans = 16;
  auto& [mutex, marks, made] = ghost_marks();
  const std::scoped_lock lock(mutex);
  if (is_set_) marks[number_].is_orphan = true;
  const auto is_orphan = [](const auto& entry) { return entry.second.is_orphan; };
  if (std::ranges::count_if(marks, is_orphan) > most_orphans)
    marks.erase(std::ranges::find_if(marks, is_orphan));
}

void GhostMark::set(const ParticleArray& positions, std::int64_t owned, const ParticleBox& box) {
  const std::int64_t axes =
      positions.length > owned ? std::min<std::int64_t>(box.axes(), positions.components) : 0;
  MarkedArray mark{positions, owned, ranks_, static_cast<int>(axes)};
  for (int axis = 0; axis < mark.axes; ++axis) {
    const auto at = static_cast<std::size_t>(axis);
    mark.tolerance[at] =
        std::min(box.along(axis).reach, (box.along(axis).domain.high - box.along(axis).domain.low) / 8);
    mark.first_ghost[at] = coordinate_of(positions, owned, axis);
    mark.last_ghost[at] = coordinate_of(positions, positions.length - 1, axis);
  }
  const std::scoped_lock lock(ghost_marks().mutex);
  ghost_marks().by_number.insert_or_assign(number_, mark);
  own_ = mark;
  is_set_ = true;
}

void GhostMark::follow(const ParticleArray& positions, std::int64_t owned, const ParticleBox& box) {
  if (!is_set_ || positions.data != own_.array.data || !has_mark(positions, own_, 0.5))
    set(positions, owned, box);
}

void GhostMark::clear() {
  if (!std::exchange(is_set_, false)) return;
  const std::scoped_lock lock(ghost_marks().mutex);
  ghost_marks().by_number.erase(number_);
}

unsigned GhostMark::look_at(ParticleArrays arrays) const {
  unsigned news = some_are_unmarked;
  const std::scoped_lock lock(ghost_marks().mutex);
  for (const auto& [number, mark] : ghost_marks().by_number) {
    if (number == number_ || mark.ranks != ranks_ || (mark.is_orphan && !is_new_)) continue;
    for (const ParticleArray& array : arrays) {
      if (!(is_new_ || array.data == mark.array.data) || !has_mark(array, mark)) continue;
      if (mark.axes > 0) return some_have_ghosts;
      news = 0;
    }
  }
  return news;
}

void GhostMark::refuse_marked(unsigned news, std::string_view call) {
  if ((news & some_have_ghosts) != 0 && (news & some_are_unmarked) == 0)
    fail(call,
         ": the arrays end with ghosts that other Particles have found; call Particles::drop_ghosts on those "
         "first");
}

}  // namespace haloport::detail
