// An HDF5 file driver that leaves all I/O to us. HDF5's own drivers need locks that many file systems lack,
// read zeros where a file is cut short, and cannot close a file after a failed write.
#pragma once

#include "restart/hdf5/id.hpp"
#include "restart/store.hpp"

#include <exception>
#include <type_traits>

namespace haloport::detail {

/// Serves one file, and must outlive it.
class Driver {
 public:
  enum class Edit { adds, removes };

  /// HDF5 reads from `source`, or makes a new file without one. What it writes stays in memory.
  explicit Driver(const ByteSource* source);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  /// The file access properties.
  [[nodiscard]] Id access();

  /// Runs HDF5 calls. If reading `source` failed, throws that error in place of HDF5's result.
  template <class Calls>
  auto run(const Calls& calls) {
    const Hdf5Lock lock;
    try {
      if constexpr (std::is_void_v<decltype(calls())>) {
        calls();
        if (!failure_) return;
      } else {
        auto result = calls();
        if (!failure_) return result;
      }
    } catch (const Error&) {
      if (!failure_) throw;
    }
    std::rethrow_exception(failure_);
  }

  /// The bytes of the file that HDF5 uses, now and when `mark_opened` was called.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] std::uint64_t opened_size() const noexcept { return opened_size_; }
  void mark_opened() noexcept { opened_size_ = source_ != nullptr ? size_ : 0; }

  /// Stands for elements that the ranks will write. The driver notes where HDF5 puts it, and never reads it.
  [[nodiscard]] const void* placeholder() const noexcept { return this; }
  [[nodiscard]] std::uint64_t placed_at() const noexcept { return placed_at_; }

  /// What HDF5 wrote, in the order of `FileLayout::metadata`.
  [[nodiscard]] std::vector<Patch> patches(Edit edit) const;

 private:
  struct Callbacks;

  void read_edited(std::uint64_t offset, std::span<std::byte> bytes) const;

  const ByteSource* source_;
  std::uint64_t source_size_;
  std::uint64_t opened_size_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t placed_at_ = 0;
  std::vector<Patch> patches_;
  std::vector<H5FD_mem_t> kinds_;  // of each patch
  std::exception_ptr failure_;
  hid_t id_;
};

}  // namespace haloport::detail
