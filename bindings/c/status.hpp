// The border that no exception crosses.
#pragma once

#include <haloport.h>

#include <stdexcept>
#include <string>

namespace haloport::bindings {

/// A fault that only C can commit. Its message gets the name of the call.
struct BadArgument : std::invalid_argument {
  using invalid_argument::invalid_argument;
};

/// For a catch block.
haloport_status remember_exception(const char* call) noexcept;

template <class Body>
haloport_status guarded(const char* call, const Body& body) noexcept {
  try {
    body();
    return HALOPORT_OK;
  } catch (...) {
    return remember_exception(call);
  }
}

/// Keeps the text until this thread lends the next.
const char* lend_text(std::string text);

}  // namespace haloport::bindings
