// Checked calls of HDF5, and its identifiers.
#pragma once

#include <haloport/error.hpp>

#include <hdf5.h>

#include <iomanip>
#include <mutex>
#include <sstream>
#include <string>
#include <utility>

namespace haloport::detail {

/// Held during every call of HDF5, most of whose builds are not thread-safe. It also keeps HDF5 from printing
/// its error stack. It may nest.
class Hdf5Lock {
 public:
  Hdf5Lock() {
    if (depth++ > 0) return;
    unsigned is_v2 = 0;
    // A handler from `H5Eset_auto1` could not be put back, so it stays.
    silences_ = H5Eauto_is_v2(H5E_DEFAULT, &is_v2) >= 0 && is_v2 != 0 &&
                H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_) >= 0;
    if (silences_) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Hdf5Lock(const Hdf5Lock&) = delete;
  Hdf5Lock& operator=(const Hdf5Lock&) = delete;
  ~Hdf5Lock() {
    --depth;
    if (silences_) H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

 private:
  static inline std::recursive_mutex mutex;
  static inline int depth = 0;
  std::lock_guard<std::recursive_mutex> lock_{mutex};
  bool silences_ = false;
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// Users' text in a message.
inline std::string in_quotes(const std::string& text) {
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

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
  throw Error("HDF5 cannot " + what + ": " + in_quotes(cause));
}

class Id {
 public:
  Id(hid_t id, const std::string& what = "go on") : id_(checked(id, what)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&&) = delete;
  ~Id() {
    const Hdf5Lock lock;
    if (id_ >= 0) H5Idec_ref(id_);
  }
  /// Gives up the identifier, for a call that closes it.
  hid_t release() noexcept { return std::exchange(id_, H5I_INVALID_HID); }
  operator hid_t() const noexcept { return id_; }

 private:
  hid_t id_;
};

}  // namespace haloport::detail
