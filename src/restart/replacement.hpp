// Replacing a file so that it is always whole: the old one, or the new.
#pragma once

#include "restart/file_change.hpp"

#include <filesystem>
#include <memory>
#include <optional>

namespace haloport::detail {

/// A new file, which is removed unless it is committed. It is written in a staging folder beside the target,
/// so the next write finds a killed job's leftovers without listing the target's folder. Of several
/// replacements of one target, only the last can be committed. Failures throw an `Error` with the cause.
class Replacement final : public FileChange {
 public:
  explicit Replacement(const std::filesystem::path& target);
  ~Replacement() override { discard(); }

  [[nodiscard]] const std::filesystem::path& path() const noexcept override { return partial_; }
  [[nodiscard]] const File& file() const noexcept override { return *file_; }
  [[nodiscard]] bool has_a_name_of_its_own() const noexcept override { return true; }

  void begin(const FileLayout& layout) override;
  /// Renames the new file to the target.
  void commit() override;

 private:
  bool claim(mode_t mode);
  void discard() noexcept;

  std::filesystem::path target_;
  std::filesystem::path staging_;
  std::filesystem::path partial_;
  std::unique_ptr<File> file_;
};

}  // namespace haloport::detail
