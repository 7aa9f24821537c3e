// What an HDF5 file holds, whichever program wrote it.
#pragma once

#include "restart/hdf5/id.hpp"
#include "restart/store.hpp"

#include <string>
#include <vector>

namespace haloport::detail {

/// The attribute that holds `Entry::first`.
inline constexpr const char* first_index = "first_index";

/// Every name in the file: as a `link` if it is a soft or external one, and otherwise as a `dataset`.
std::vector<FileItem> links_of(hid_t file);

/// See `StoreReader::contents`.
std::vector<FileItem> contents_of(hid_t file);

/// Throws where HDF5 would make up elements, or could not decode them.
void check_elements_are_stored(hid_t dataset, const std::string& name, const Extents& shape);

}  // namespace haloport::detail
