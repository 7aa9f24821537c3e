// Reading a restart file.
#include "restart/read_fields.hpp"

#include <fcntl.h>

namespace haloport {

void read_hdf5(const Comm& comm, const std::filesystem::path& path, const std::vector<Restored>& datasets) {
  detail::FileCall call("read_hdf5", comm, path, datasets, [](detail::Agreement&) {});
  detail::read_fields(call, path, datasets,
                      [&](const detail::File& file) { return call.store().open(path.string(), file); });
}

std::int64_t detail::length_in_file(const Comm& comm, const std::filesystem::path& path,
                                    const std::string& name, const std::string& caller) {
  FileCall call(caller, comm, path, std::vector<Restored>(), [&](Agreement& agreement) {
    agreement.same("the dataset is", quoted(name), "give every rank the same");
  });
  std::int64_t length = 0;
  call.together([&] {
    if (comm.rank() != 0) return;
    const std::unique_ptr<File> file = File::open(path, O_RDONLY);
    check_system(file != nullptr, "cannot read the file");
    const std::optional<Entry> found = call.store().open(path.string(), *file)->find(name);
    if (!found || found->shape.empty())
      fail("there is no array ", quoted(name), "; h5ls lists those that there are");
    length = static_cast<std::int64_t>(found->shape.front());
  });
  comm.broadcast(length, 0);
  return length;
}

void read_hdf5(const std::filesystem::path& path, const std::vector<Restored>& datasets) {
  read_hdf5({}, path, datasets);
}

}  // namespace haloport
