// Writing fields. Rank 0 writes the metadata, and the ranks write the elements with calls of their own:
// MPI-IO can ignore a failed write, or hang on it.
#pragma once

#include "restart/file_call.hpp"
#include "restart/file_change.hpp"

namespace haloport::detail {

/// Rank 0's part of a write, with everything done that comes before the fields. It is undone unless it is
/// committed.
class FileWrite {
 public:
  virtual ~FileWrite() = default;
  [[nodiscard]] virtual const FileChange& change() const = 0;
  [[nodiscard]] virtual const std::vector<ElementRun>& runs() const = 0;
  virtual void commit() = 0;
};

/// Runs `begin` on rank 0, writes the fields among the datasets, and commits. Collective.
void write_fields(FileCall& call, const std::vector<Saved>& datasets,
                  FunctionRef<std::unique_ptr<FileWrite>()> begin);

}  // namespace haloport::detail
