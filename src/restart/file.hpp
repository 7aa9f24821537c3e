// An open file whose every call is checked. Failures are an `Error` with the cause.
#pragma once

#include "restart/store.hpp"

#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>

namespace haloport::detail {

/// Throws `what` and the text of `errno`, unless the call succeeded.
void check_system(bool succeeded, std::string_view what);

/// A file's inode, size and time of writing.
using FileVersion = std::array<std::int64_t, 4>;

class File final : public ByteSource {
 public:
  /// With the flags of open(2). Null if there is no such file or folder.
  static std::unique_ptr<File> open(const std::filesystem::path& path, int flags, mode_t mode = 0);

  explicit File(int descriptor) noexcept : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() override;

  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }
  [[nodiscard]] struct stat status() const;
  [[nodiscard]] FileVersion version() const;
  [[nodiscard]] std::uint64_t size() const override;
  /// Whether a program holds the lock that HDF5 takes for writing. False where there are no locks.
  [[nodiscard]] bool locked_by_a_writer() const;
  /// Takes Haloport's own lock for writing, until this process closes the file. False only if another writer
  /// holds it: readers, and file systems without locks, do not stop a job.
  [[nodiscard]] bool lock_for_writing() const;

  void read(std::uint64_t offset, std::span<std::byte> bytes) const override;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void resize(std::uint64_t size) const;
  /// Drops what this node has cached from `offset` on. NFS writes back a cached page whole, even over bytes
  /// that another node has written meanwhile.
  void forget(std::uint64_t offset) const noexcept;
  /// Returns when the disk has all that was written. A network file system reports most errors only here.
  void sync() const;
  void sync_and_close();

 private:
  int descriptor_;
};

}  // namespace haloport::detail
