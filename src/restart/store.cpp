#include "restart/store.hpp"

#include "core/modules.hpp"
#include "core/text.hpp"

#include <dlfcn.h>

namespace haloport::detail {

namespace {

MakeStore* load_hdf5() {
  void* const module = dlopen(module_path(HALOPORT_HDF5_MODULE).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const make = module != nullptr ? dlsym(module, "haloport_hdf5_store") : nullptr;
  if (make == nullptr) {
    fail("there is no HDF5 (", std::string_view(dlerror()),
         "); install HDF5 1.10.5 or later with its headers (the package libhdf5-dev, hdf5-devel or hdf5), "
         "and then build or install Haloport again");
  }
  return reinterpret_cast<MakeStore*>(make);
}

}  // namespace

std::unique_ptr<Store> hdf5_store() {
  static MakeStore* const make = load_hdf5();
  std::unique_ptr<Store> store;
  make(store);
  return store;
}

}  // namespace haloport::detail
