/// \file
#pragma once

#include <haloport/comm.hpp>

namespace haloport {

/// Independent instances of a simulation, on equal, contiguous blocks of ranks. Copies are cheap.
class HALOPORT_API Ensemble {
 public:
  /// No ensemble, until one is assigned.
  Ensemble() = default;
  /// `instances` divides the number of ranks. Collective.
  Ensemble(const Comm& world, int instances);

  /// The ranks of this rank's instance, on which it makes its own grid.
  [[nodiscard]] const Comm& comm() const noexcept { return comm_; }
  /// The ranks that have this rank's number in their instances, numbered by instance.
  [[nodiscard]] const Comm& across() const noexcept { return across_; }
  /// All ranks.
  [[nodiscard]] const Comm& world() const noexcept { return world_; }

  /// The number of this rank's instance, from 0.
  [[nodiscard]] int instance() const { return across_.rank(); }
  /// The number of instances.
  [[nodiscard]] int instances() const { return across_.size(); }

 private:
  Comm world_;
  Comm comm_;
  Comm across_;
};

}  // namespace haloport
