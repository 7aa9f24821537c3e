// Reading a restart file.
#include "restart/read_fields.hpp"

namespace haloport {

void read_hdf5(const Comm& comm, const std::filesystem::path& path, const std::vector<Restored>& datasets) {
  detail::FileCall call("read_hdf5", comm, path, datasets, [](detail::Agreement&) {});
  detail::read_fields(call, path, datasets,
                      [&](const detail::File& file) { return call.store().open(path.string(), file); });
}

void read_hdf5(const std::filesystem::path& path, const std::vector<Restored>& datasets) {
  read_hdf5({}, path, datasets);
}

}  // namespace haloport
