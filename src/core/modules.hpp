// Libraries that Haloport loads at their first use, so that programs without that use need neither.
#pragma once

#include <filesystem>
#include <string_view>

namespace haloport::detail {

/// The path of a file in the folder of Haloport's own library.
std::filesystem::path module_path(std::string_view file_name);

}  // namespace haloport::detail
