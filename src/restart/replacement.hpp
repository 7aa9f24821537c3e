// Replacing a file so that it is always whole: the old one, or the new.
#pragma once

#include <cstdint>
#include <filesystem>

namespace haloport::detail {

/// A file beside the target, which is removed unless it is committed. Failures are an `Error` with the cause.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& target);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return partial_; }

  /// Finds a full disk now: MPI-IO may not report it later.
  void reserve(std::int64_t bytes) const;
  void commit();

 private:
  std::filesystem::path target_;
  std::filesystem::path partial_;
  int descriptor_ = -1;
};

/// Throws unless this is a file that can be read.
void check_readable(const std::filesystem::path& path);

}  // namespace haloport::detail
