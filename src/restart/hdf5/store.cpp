// The HDF5 format. Only the files in this folder call HDF5, and they are a library of their own.
#include "restart/hdf5/files.hpp"
#include "restart/hdf5/id.hpp"

namespace haloport::detail {

namespace {

// A program that links another HDF5 answers our calls with that one.
void check_version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  H5get_libversion(&major, &minor, &release);
  if (major == H5_VERS_MAJOR && (minor == H5_VERS_MINOR || (major > 1 && minor > H5_VERS_MINOR))) return;
  throw Error("the program has loaded HDF5 " + std::to_string(major) + "." + std::to_string(minor) +
              ", but Haloport was built for " H5_VERSION "; build both with the same HDF5");
}

class Hdf5Store final : public Store {
 public:
  std::unique_ptr<StoreReader> open(const std::string& path, const ByteSource& file) override {
    const Hdf5Lock lock;
    return hdf5_reader(path, file);
  }

  std::unique_ptr<StoreEditor> edit(const ByteSource* file) override {
    const Hdf5Lock lock;
    return hdf5_editor(file);
  }
};

}  // namespace

extern "C" HALOPORT_API void haloport_hdf5_store(std::unique_ptr<Store>& store) {
  const Hdf5Lock lock;
  check_version();
  store = std::make_unique<Hdf5Store>();
}

}  // namespace haloport::detail
