#include "core/modules.hpp"

#include <dlfcn.h>

namespace haloport::detail {

namespace {

// The loader's path may be relative, so it is taken before any chdir.
const std::filesystem::path own_folder = [] {
  Dl_info library{};
  dladdr(&own_folder, &library);
  std::error_code ignored;
  return std::filesystem::absolute(library.dli_fname, ignored).parent_path();
}();

}  // namespace

std::filesystem::path module_path(std::string_view file_name) { return own_folder / file_name; }

}  // namespace haloport::detail
