#include "restart/hdf5/contents.hpp"

#include <array>

namespace haloport::detail {

namespace {

// Whether this is the `first_index` attribute, which a write makes again if it is needed.
bool is_ours(hid_t object, const std::string& name) {
  if (name != first_index || H5Iget_type(object) != H5I_DATASET) return false;
  const Id attribute = H5Aopen(object, first_index, H5P_DEFAULT);
  return H5Tget_class(Id(H5Aget_type(attribute))) == H5T_INTEGER &&
         H5Sget_simple_extent_ndims(Id(H5Aget_space(attribute))) == 1;
}

void add_attributes_and_comment(hid_t object, const std::string& path, std::vector<FileItem>& items) {
  std::vector<std::string> names;
  const auto keep = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names), "list attributes");
  for (const std::string& name : names) {
    if (!is_ours(object, name)) items.push_back({FileItem::Kind::attribute, path, name});
  }
  if (checked(H5Oget_comment(object, nullptr, 0), "read a comment") > 0)
    items.push_back({FileItem::Kind::comment, path});
}

bool all_chunks_are_written(hid_t dataset, hid_t creation, const Extents& shape) {
  std::vector<hsize_t> chunk(shape.size());
  checked(H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data()));
  hsize_t needed = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis)
    needed *= (shape[axis] + chunk[axis] - 1) / chunk[axis];
  hsize_t written = 0;
  checked(H5Dget_num_chunks(dataset, Id(H5Dget_space(dataset)), &written), "count chunks");
  return written >= needed;
}

}  // namespace

std::vector<FileItem> links_of(hid_t file) {
  std::vector<FileItem> links;
  const auto keep = [](hid_t /*group*/, const char* path, const H5L_info_t* link, void* list) {
    static_cast<std::vector<FileItem>*>(list)->push_back(
        {link->type == H5L_TYPE_HARD ? FileItem::Kind::dataset : FileItem::Kind::link, path});
    return 0;
  };
  checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, keep, &links), "list the file");
  return links;
}

std::vector<FileItem> contents_of(hid_t file) {
  std::vector<FileItem> items;
  hsize_t user_block = 0;
  checked(H5Pget_userblock(Id(H5Fget_create_plist(file)), &user_block));
  if (user_block > 0) items.push_back({FileItem::Kind::user_block});
  add_attributes_and_comment(Id(H5Oopen(file, "/", H5P_DEFAULT)), "", items);
  for (const FileItem& link : links_of(file)) {
    items.push_back(link);
    if (link.kind == FileItem::Kind::link) continue;
    const Id object(H5Oopen(file, link.path.c_str(), H5P_DEFAULT), "open " + in_quotes(link.path));
    if (H5Iget_type(object) == H5I_GROUP) items.back().kind = FileItem::Kind::group;
    if (H5Iget_type(object) == H5I_DATATYPE) items.back().kind = FileItem::Kind::type;
    add_attributes_and_comment(object, link.path, items);
  }
  return items;
}

void check_elements_are_stored(hid_t dataset, const std::string& name, const Extents& shape) {
  const std::string who = "dataset " + in_quotes(name) + " ";
  const Id creation = H5Dget_create_plist(dataset);
  const H5D_layout_t layout = H5Pget_layout(creation);
  if (layout == H5D_VIRTUAL || checked(H5Pget_external_count(creation)) > 0) {
    throw Error(who +
                "keeps its elements in other files, and HDF5 would not tell if any were missing; copy them "
                "into an ordinary dataset");
  }
  if (H5Sget_simple_extent_npoints(Id(H5Dget_space(dataset))) == 0) return;
  if (layout == H5D_CHUNKED ? !all_chunks_are_written(dataset, creation, shape)
                            : H5Dget_storage_size(dataset) == 0)
    throw Error(who + "was created, but some or all of it was never written; read a file that is complete");
  for (int i = 0; i < checked(H5Pget_nfilters(creation)); ++i) {
    std::array<char, 64> filter_name{};
    const H5Z_filter_t filter = H5Pget_filter2(creation, static_cast<unsigned>(i), nullptr, nullptr, nullptr,
                                               filter_name.size(), filter_name.data(), nullptr);
    if (H5Zfilter_avail(filter) <= 0) {
      throw Error(who + "needs the filter " + std::to_string(filter) + " (" + filter_name.data() +
                  "), which this HDF5 lacks; name its plugin's folder in HDF5_PLUGIN_PATH");
    }
  }
}

}  // namespace haloport::detail
