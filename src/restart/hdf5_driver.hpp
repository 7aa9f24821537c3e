// An HDF5 file driver that leaves all I/O to us. HDF5's own drivers need locks that many file systems lack,
// read zeros where a file is cut short, and cannot close a file after a failed write.
#pragma once

#include "restart/hdf5_id.hpp"
#include "restart/store.hpp"

#include <exception>

namespace haloport::detail {

/// Serves one file, and must outlive it.
class Driver {
 public:
  /// HDF5 reads from `source`. Without one it makes a new file, whose metadata goes to `layout`.
  explicit Driver(const ByteSource* source = nullptr);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  /// The file access properties.
  [[nodiscard]] Id access();

  /// Runs HDF5 calls. If reading `source` failed, throws that error in place of HDF5's result.
  template <class Calls>
  auto run(const Calls& calls) {
    try {
      auto result = calls();
      if (!failure_) return result;
    } catch (const Error&) {
      if (!failure_) throw;
    }
    std::rethrow_exception(failure_);
  }

  FileLayout layout;

 private:
  struct Callbacks;

  const ByteSource* source_;
  std::uint64_t source_size_;
  std::exception_ptr failure_;
  hid_t id_;
};

}  // namespace haloport::detail
