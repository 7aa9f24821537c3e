// Tells a destructor whether an exception has ended its object's life.
#pragma once

#include <exception>

namespace haloport::detail {

class Unwinding {
 public:
  /// Exceptions that were already unwinding when this was made do not count.
  [[nodiscard]] bool has_begun() const noexcept { return std::uncaught_exceptions() > earlier_; }

 private:
  int earlier_ = std::uncaught_exceptions();
};

}  // namespace haloport::detail
