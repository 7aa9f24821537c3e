// Remembers that the user has lost a started call, so that the next one can be refused.
#pragma once

#include "core/text.hpp"

#include <exception>
#include <string_view>
#include <utility>

namespace haloport::detail {

class DroppedCall {
 public:
  void note_start() noexcept { exceptions_ = std::uncaught_exceptions(); }
  /// A call that an exception unwinds was not lost by mistake.
  void note_drop() noexcept { by_mistake_ = std::uncaught_exceptions() <= exceptions_; }

  /// Throws once after such a mistake.
  void check(std::string_view call) {
    if (std::exchange(by_mistake_, false))
      fail(
          call,
          ": the exchange or accumulation before this call was never finished, so some of its values did not "
          "arrive; call finish on what start returns, or cancel to give them up");
  }

 private:
  int exceptions_ = 0;  // that were unwinding at the start
  bool by_mistake_ = false;
};

}  // namespace haloport::detail
