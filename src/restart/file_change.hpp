#pragma once

#include "restart/file.hpp"

#include <filesystem>

namespace haloport::detail {

/// A change to a file that happens in full or not at all. It is undone unless it is committed. Failures throw
/// an `Error` with the cause.
class FileChange {
 public:
  FileChange() = default;
  FileChange(const FileChange&) = delete;
  FileChange& operator=(const FileChange&) = delete;
  virtual ~FileChange() = default;

  /// Where the elements go. The file is open for writing.
  [[nodiscard]] virtual const std::filesystem::path& path() const noexcept = 0;
  [[nodiscard]] virtual const File& file() const noexcept = 0;
  /// Whether a file at `path()` is sure to be this one, on every node.
  [[nodiscard]] virtual bool has_a_name_of_its_own() const noexcept = 0;

  /// Makes room for the elements.
  virtual void begin(const FileLayout& layout) = 0;
  /// Returns when the change is on the disk. Every other process must have synced its writes first.
  virtual void commit() = 0;
};

}  // namespace haloport::detail
