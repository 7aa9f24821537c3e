// The two ways to open an HDF5 file. See `Store`.
#pragma once

#include "restart/store.hpp"

namespace haloport::detail {

std::unique_ptr<StoreReader> hdf5_reader(const std::string& path, const ByteSource& file);
std::unique_ptr<StoreEditor> hdf5_editor(const ByteSource* file);

}  // namespace haloport::detail
