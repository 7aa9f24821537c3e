#pragma once

#include "restart/write_fields.hpp"

namespace haloport::detail {

/// Rank 0's part of `Series::append`. It checks the step against the file before it changes anything.
std::unique_ptr<FileWrite> begin_step(const FileCall& call, const Series& series, double time,
                                      const std::vector<Saved>& datasets, const AppendSpec& spec);

}  // namespace haloport::detail
