// Recognises arrays that still hold the ghosts of other `Particles`, which would be taken for particles.
#pragma once

#include "particles/particle_box.hpp"

#include <cstdint>

namespace haloport::detail {

struct MarkedArray {
  ParticleArray array;
  std::int64_t owned = 0;
  int ranks = 0;
  int axes = 0;                              // 0 if there is no ghost
  std::array<double, max_axes> tolerance{};  // for the step that ghosts may have moved since
  std::array<double, max_axes> first_ghost{};
  std::array<double, max_axes> last_ghost{};
  bool is_orphan = false;  // its `Particles` are gone
};

/// Such an array has the length of the marked one, and its first and last ghost lie near where they were.
/// That can happen by chance on one rank, as after a restart, but not on all: together they would have too
/// many particles. A mark outlives its `Particles`, since new ones usually replace them.
class GhostMark {
 public:
  explicit GhostMark(int ranks);
  GhostMark(const GhostMark&) = delete;
  GhostMark& operator=(const GhostMark&) = delete;
  ~GhostMark();

  /// `positions` is the first array of positions, whose entries from `owned` on are ghosts.
  void set(const ParticleArray& positions, std::int64_t owned, const ParticleBox& box);
  /// The same before each exchange of positions. It does little until the ghosts have moved some way.
  void follow(const ParticleArray& positions, std::int64_t owned, const ParticleBox& box);
  /// For arrays that have lost their ghosts.
  void clear();

  /// Whether one of the arrays has another's mark, as `RoundNews`.
  [[nodiscard]] unsigned look_at(ParticleArrays arrays) const;
  /// Throws if the news of all ranks together say so.
  static void refuse_marked(unsigned news, std::string_view call);
  /// For particles that have taken arrays for their own.
  void settle() noexcept { is_new_ = false; }

 private:
  std::uint64_t number_;
  int ranks_;
  MarkedArray own_;  // a copy that needs no lock
  bool is_set_ = false;
  // Only new `Particles` look for copies too. Over a long run, chance alone could make two species match.
  bool is_new_ = true;
};

}  // namespace haloport::detail
