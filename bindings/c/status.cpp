#include "status.hpp"

#include <haloport/comm.hpp>
#include <haloport/session.hpp>

#include <new>
#include <string_view>

namespace haloport::bindings {

namespace {

constexpr std::string_view prefix = "haloport: ";

thread_local std::string last_message;
thread_local const char* last_error = "";

}  // namespace

haloport_status remember_exception(const char* call) noexcept {
  last_error = "haloport: there is not enough memory";
  try {
    const std::string from_call = std::string(prefix) + call + ": ";
    try {
      throw;
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      const std::string_view what = error.what();
      last_message = (what.starts_with(prefix) ? "" : from_call) + error.what();
    } catch (...) {
      last_message = from_call + "a callback has thrown an exception";
    }
  } catch (const std::bad_alloc&) {
    return HALOPORT_NO_MEMORY;
  }
  last_error = last_message.c_str();
  return HALOPORT_ERROR;
}

const char* lend_text(std::string text) {
  thread_local std::string lent;
  lent = std::move(text);
  return lent.c_str();
}

}  // namespace haloport::bindings

const char* haloport_last_error() { return haloport::bindings::last_error; }

void haloport_comm_abort(const haloport_comm* /*comm*/, const char* message, int status) {
  std::string_view text = message != nullptr ? message : "aborted";
  if (text.starts_with(haloport::bindings::prefix)) text.remove_prefix(haloport::bindings::prefix.size());
  haloport::Comm().abort(text, status);
}

void haloport_check(haloport_status status) {
  if (status != HALOPORT_OK) haloport_comm_abort(nullptr, haloport_last_error(), 1);
}

double haloport_wall_time() { return haloport::wall_time(); }

int haloport_under_launcher() { return haloport::under_launcher() ? 1 : 0; }
