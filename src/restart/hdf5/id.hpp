// Checked calls of HDF5, and its identifiers.
#pragma once

#include <haloport/error.hpp>

#include <hdf5.h>

#include <string>
#include <utility>

namespace haloport::detail {

/// Throws if the status is negative. The innermost entry of HDF5's error stack is the cause.
template <class Status>
Status checked(Status status, const std::string& what = "go on") {
  if (status >= 0) return status;
  std::string cause;
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  throw Error("HDF5 cannot " + what + ": " + cause);
}

class Id {
 public:
  Id(hid_t id, const std::string& what = "go on") : id_(checked(id, what)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&&) = delete;
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  /// Gives up the identifier, for a call that closes it.
  hid_t release() noexcept { return std::exchange(id_, H5I_INVALID_HID); }
  operator hid_t() const noexcept { return id_; }

 private:
  hid_t id_;
};

}  // namespace haloport::detail
