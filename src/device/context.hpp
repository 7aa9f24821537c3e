// The driver's contexts. Haloport uses those of the program, and makes none.
#pragma once

#include "device/driver.hpp"

#include <new>

namespace haloport::device {

/// Makes a context the calling thread's current one, for as long as it lives.
class InContext {
 public:
  explicit InContext(Context context) { driver().push_context(context); }
  InContext(Context context, std::nothrow_t /*tag*/) noexcept
      : failure_(driver().push_context.attempt(context)) {}
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() {
    Context popped = nullptr;
    if (failure_ == 0) driver().pop_context.attempt(&popped);
  }

  /// The driver's error, or 0 if the context is current.
  [[nodiscard]] Result failure() const noexcept { return failure_; }

 private:
  Result failure_ = 0;
};

/// The one that CUDA's runtime uses for the GPU of this number.
Context primary_context(int ordinal);

/// The calling thread's if that is on the GPU of this number, or else the GPU's primary one.
Context context_on(int ordinal);

/// The calling thread's, or else that of the first GPU. Throws if there is no GPU.
Context current_context();

/// Runs `release` once the context's work is done. It does nothing if the context or the driver has ended.
template <class Release>
void release_when_idle(Context context, const Release& release) noexcept {
  const InContext current(context, std::nothrow);
  if (current.failure() == 0 && driver().wait_for_context.attempt() != context_is_destroyed) release();
}

}  // namespace haloport::device
