// The process's list of operations that still have data to forward. Every wait advances them, so ranks may
// finish them in any order.
#pragma once

#include <memory>

namespace haloport::transport {

enum class Progress { none, some, done };

/// While an operation is on the list, any thread may be advancing it. So its owner calls `withdraw` before it
/// touches it.
class StartedOperation : public std::enable_shared_from_this<StartedOperation> {
 public:
  virtual ~StartedOperation() = default;

  /// Takes it off the list, if it is there. It calls no MPI, so any thread may do it at any time.
  void withdraw() noexcept;

  /// Advances all operations on the list, unless another thread is doing so. Tells whether any has moved.
  static bool advance_all() noexcept;
  /// Empties the list, because MPI is about to end.
  static void withdraw_all() noexcept;

 protected:
  /// Puts it on the list, which keeps it alive until it is done. Allocates nothing.
  void enlist() noexcept;

 private:
  /// Does what needs no waiting.
  virtual Progress advance_in_background() noexcept = 0;

  std::shared_ptr<StartedOperation> next_;
};

}  // namespace haloport::transport
