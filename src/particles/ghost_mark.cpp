#include "particles/ghost_mark.hpp"

#include "core/text.hpp"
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

GhostMark::GhostMark() {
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
  if (positions.length == owned) return clear();
  MarkedArray mark{positions, owned,
                   static_cast<int>(std::min<std::int64_t>(box.axes(), positions.components))};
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
  is_new_ = false;
}

void GhostMark::follow(const ParticleArray& positions, std::int64_t owned, const ParticleBox& box) {
  if (!is_set_ || positions.data != own_.array.data || !has_mark(positions, own_, 0.5))
    set(positions, owned, box);
}

void GhostMark::clear() {
  is_new_ = false;
  if (!std::exchange(is_set_, false)) return;
  const std::scoped_lock lock(ghost_marks().mutex);
  ghost_marks().by_number.erase(number_);
}

void GhostMark::refuse_marked(ParticleArrays arrays, const char* call) const {
  const std::scoped_lock lock(ghost_marks().mutex);
  for (const auto& entry : ghost_marks().by_number) {
    const MarkedArray& mark = entry.second;
    for (std::size_t number = 0; number < arrays.size(); ++number) {
      if ((is_new_ || (!mark.is_orphan && arrays[number].data == mark.array.data)) &&
          has_mark(arrays[number], mark))
        fail(call, ": array ", number, " ends with ", counted(mark.array.length - mark.owned, "ghost"),
             " that other Particles have found; call Particles::drop_ghosts on those first");
    }
  }
}

}  // namespace haloport::detail
