#include "device/context.hpp"

#include "core/text.hpp"

namespace haloport::device {

// It is never released, like the runtime's own hold on it. Retaining it anew revives it after a reset.
Context primary_context(int ordinal) {
  int device = 0;
  Context context = nullptr;
  driver().device_at(&device, ordinal);
  driver().primary_context(&context, device);
  return context;
}

Context context_on(int ordinal) {
  Context context = nullptr;
  driver().current_context(&context);
  if (context == nullptr) return primary_context(ordinal);
  int wanted = 0;
  int current = 0;
  driver().device_at(&wanted, ordinal);
  driver().current_device(&current);
  return current == wanted ? context : primary_context(ordinal);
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
