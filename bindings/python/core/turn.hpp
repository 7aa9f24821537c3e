// Python's threads take turns in the library, so MPI needs no more than its level `serialized`.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <utility>

namespace haloport::python {

/// This thread's turn, during which it does not hold the GIL. Turns may nest, as in a wall's callback.
class Turn {
 public:
  Turn();
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  PyThreadState* released_ = nullptr;
};

using InTurn = nanobind::call_guard<Turn>;

/// From now on only the calling thread gets turns, as MPI's lower levels demand.
void admit_only_this_thread();

/// Takes a turn that never ends, unless another thread has one.
bool take_last_turn();

/// Destroys the object now if that needs no waiting, or else at the next turn.
void retire(std::shared_ptr<void> object);

/// What a Python object holds. Any thread may collect it, and destructors need a turn too.
template <class T>
struct Held : T {
  explicit Held(T value) : T(std::move(value)) {}
  Held(Held&&) noexcept = default;
  ~Held() { retire(std::make_shared<T>(static_cast<T&&>(*this))); }
};

}  // namespace haloport::python
