// Access to the private state of public handles.
#pragma once

#include <haloport/config.hpp>

#include <utility>

namespace haloport::detail {

[[noreturn]] void refuse_empty_handle(const char* type);

struct Access {
  /// The handle's pointer, which may be null.
  template <class Handle>
  static auto& pointer(Handle& handle) noexcept {
    return handle.state_;
  }

  template <class Handle>
  static auto& state(const Handle& handle) {
    if (!handle.state_) refuse_empty_handle(Handle::type_name);
    return *handle.state_;
  }

  template <class Handle, class Pointer>
  static Handle wrap(Pointer&& state) {
    Handle handle;
    handle.state_ = std::forward<Pointer>(state);
    return handle;
  }
};

}  // namespace haloport::detail
