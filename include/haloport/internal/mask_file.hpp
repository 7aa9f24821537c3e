/// \file
/// For the command: a land mask as text.
#pragma once

#include <haloport/per_axis.hpp>

#include <string>
#include <vector>

namespace haloport::detail {

struct MaskFile {
  Index cells;
  std::vector<bool> sea;  // the first axis runs fastest
};

// The file has a line of numbers for each row.
HALOPORT_API MaskFile read_mask_file(const std::string& path);

}  // namespace haloport::detail
