// Remembers that the user has lost a started call, so that the next one can be refused.
#pragma once

#include "core/text.hpp"
#include "core/unwinding.hpp"

#include <string_view>
#include <utility>

namespace haloport::detail {

class DroppedCall {
 public:
  void note_start() noexcept { unwinding_ = {}; }
  /// A call that an exception unwinds was not lost by mistake.
  void note_drop() noexcept { by_mistake_ = !unwinding_.has_begun(); }

  /// Throws once after such a mistake.
  void check(std::string_view call) {
    if (std::exchange(by_mistake_, false))
      fail(
          call,
          ": the exchange or accumulation before this call was never finished, so some of its values did not "
          "arrive; call finish on what start returns, or cancel to give them up");
  }

 private:
  Unwinding unwinding_;
  bool by_mistake_ = false;
};

}  // namespace haloport::detail
