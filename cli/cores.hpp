#pragma once

#include <vector>

namespace haloport::cli {

/// The cores that this process may run on, each by its first hardware thread; none if that is not known.
std::vector<int> own_cores();

}  // namespace haloport::cli
