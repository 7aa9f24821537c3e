// Reading fields. Each rank reads its slabs on its own, so a failure on one leaves no other waiting.
#pragma once

#include "restart/file.hpp"
#include "restart/file_call.hpp"

namespace haloport::detail {

/// Checks every dataset, and then fills it. `open` runs on rank 0, and on each rank that reads. Collective.
void read_fields(FileCall& call, const std::filesystem::path& path, const std::vector<Restored>& datasets,
                 FunctionRef<std::unique_ptr<DatasetReader>(const File&)> open);

}  // namespace haloport::detail
