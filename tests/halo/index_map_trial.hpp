// Random index maps, set up on real ranks and compared with the definition.
#pragma once

#include "halo/options_trial.hpp"
#include "support/random.hpp"

#include <algorithm>
#include <vector>

namespace haloport::test {

enum class MapKind { ghosts, lists, shared };

/// Every rank makes all ranks' entries, from one seed.
struct RandomMap {
  struct Entry {
    std::int64_t id = 0;
    int ring = 0;  ///< 0 unless it is a ghost
  };

  /// `ids` different ones, which are the same for every `salt`.
  RandomMap(MapKind its_kind, int rank_count, std::int64_t ids, std::uint64_t salt);

  [[nodiscard]] IndexMap make(const Comm& comm) const;

  MapKind kind;
  std::vector<std::vector<Entry>> ranks;
  int rings = 1;
};

inline double number_of_id(std::int64_t id, std::int64_t component) {
  return static_cast<double>(id % 1'000'003 * 64 + component);
}

/// Its ghosts are 0.
inline Field<double> numbered_by_id(const IndexMap& map, const FieldSpec& spec) {
  Field<double> u(map, spec);
  u.fill([](const Index& id, std::int64_t component) { return number_of_id(id[0], component); });
  return u;
}

inline bool is_numbered_by_id(const Field<double>& u) {
  return std::ranges::equal(u.storage(), numbered_by_id(u.index_map(), u.spec()).storage());
}

/// Blocking and split, with every reduction, on fields of random layouts. Collective.
void try_index_map(const Comm& comm, MapKind kind, std::int64_t ids, std::uint64_t seed,
                   const TrialMemory& memory = {});

}  // namespace haloport::test
