/// \file
/// For the Python package: waits that a signal can end.
#pragma once

#include <haloport/config.hpp>

namespace haloport::detail {

// While one lives, this thread's long waits call `check` about every 50 ms, and end if it throws. The latest
// one counts, and a null `check` means no calls. It is only for waits that leave MPI no memory of the
// caller's: those on ports, halos, started moves and sums, and in rendezvous.hpp.
class HALOPORT_API Interruptible {
 public:
  using Check = void (*)();

  explicit Interruptible(Check check) noexcept;
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

 private:
  Check outer_;
};

}  // namespace haloport::detail
