// Changing a file in place, safely. Before any byte of the file is overwritten, an undo record with the
// earlier bytes is on the disk, beyond the end of the data. Cutting that record off commits the change.
#pragma once

#include "restart/file_change.hpp"

#include <memory>
#include <optional>

namespace haloport::detail {

struct UndoRecord {
  std::uint64_t earlier_size = 0;
  std::vector<Patch> earlier_bytes;  ///< in the order in which they are put back
};

/// A file as its last committed change left it. It borrows `file`, and does not write it.
class CommittedFile final : public ByteSource {
 public:
  explicit CommittedFile(const File& file);

  [[nodiscard]] std::uint64_t size() const override;
  void read(std::uint64_t offset, std::span<std::byte> bytes) const override;

 private:
  const File* file_;
  std::optional<UndoRecord> undo_;
};

/// Changes to an existing file, one after the other.
class Update final : public FileChange {
 public:
  /// `file` is open for reading. This shuts out other writers, and undoes what a killed one left.
  Update(std::filesystem::path path, std::unique_ptr<File> file);
  ~Update() override;

  /// The file, for reading.
  [[nodiscard]] const File& source() const noexcept { return *source_; }

  [[nodiscard]] const std::filesystem::path& path() const noexcept override { return path_; }
  [[nodiscard]] const File& file() const noexcept override { return *file_; }
  [[nodiscard]] bool has_a_name_of_its_own() const noexcept override { return false; }

  void begin(const FileLayout& layout) override;
  void commit() override;

 private:
  void roll_back();

  std::filesystem::path path_;
  std::unique_ptr<File> source_;
  std::unique_ptr<File> file_;
  std::optional<UndoRecord> undo_;  // of the change under way
  std::vector<Patch> overwrites_;   // that it has yet to make
  bool overwritten_ = false;
  std::uint64_t size_ = 0;  // after it
};

}  // namespace haloport::detail
