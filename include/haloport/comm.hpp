#pragma once

#include <haloport/config.hpp>

#include <memory>

#if HALOPORT_MPI
#include <mpi.h>
#endif

namespace haloport {

namespace detail {
struct CommState;
}

/// A group of ranks. Copies are cheap and stand for the same group.
class HALOPORT_API Comm {
 public:
  /// No group, until one is assigned.
  Comm() = default;

#if HALOPORT_MPI
  /// Adopts the ranks of a program that started MPI itself. Collective. Haloport talks on its own
  /// duplicate, so `comm` may be used or freed afterwards.
  explicit Comm(MPI_Comm comm);

  /// These ranks, in this order, for the caller's own MPI calls, which cannot cross with Haloport's.
  /// It lives as long as this `Comm` or anything made from it; do not free it.
  [[nodiscard]] MPI_Comm mpi() const;
#endif

  /// This rank's number, from 0.
  [[nodiscard]] int rank() const;
  /// The number of ranks.
  [[nodiscard]] int size() const;

  /// Whether this stands for a group.
  explicit operator bool() const noexcept { return state_ != nullptr; }
  /// Whether one is a copy of the other.
  friend bool operator==(const Comm&, const Comm&) = default;

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Comm";
  std::shared_ptr<detail::CommState> state_;
};

}  // namespace haloport
