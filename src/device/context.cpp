#include "device/context.hpp"

#include "core/text.hpp"

#include <map>
#include <mutex>

namespace haloport::device {

// It is retained once and never released, like the runtime's own hold on it.
Context primary_context(int ordinal) {
  static std::mutex mutex;
  static std::map<int, Context> retained;
  const std::lock_guard lock(mutex);
  Context& context = retained[ordinal];
  if (context != nullptr) return context;
  int device = 0;
  driver().device_at(&device, ordinal);
  driver().primary_context(&context, device);
  return context;
}

Context current_context() {
  if (started_driver() == nullptr)
    detail::fail(
        "the memory is to be a device's, but this process finds no GPU or no driver; use host memory");
  Context context = nullptr;
  driver().current_context(&context);
  return context != nullptr ? context : primary_context(0);
}

}  // namespace haloport::device
