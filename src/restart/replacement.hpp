// Replacing a file so that it is always whole: the old one, or the new.
#pragma once

#include "restart/file.hpp"

#include <filesystem>
#include <memory>
#include <optional>

namespace haloport::detail {

/// A new file, which is removed unless it is committed. It is written in a staging folder beside the target,
/// so the next write finds a killed job's leftovers without listing the target's folder. Of several
/// replacements of one target, only the last can be committed. Failures throw an `Error` with the cause.
class Replacement {
 public:
  explicit Replacement(const std::filesystem::path& target);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement() { discard(); }

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return partial_; }
  /// Open for writing.
  [[nodiscard]] const File& file() const noexcept { return *file_; }

  /// Renames the new file to the target. Every other process must have synced its writes first.
  void commit();

 private:
  bool claim(mode_t mode);
  void discard() noexcept;

  std::filesystem::path target_;
  std::filesystem::path staging_;
  std::filesystem::path partial_;
  std::unique_ptr<File> file_;
};

}  // namespace haloport::detail
