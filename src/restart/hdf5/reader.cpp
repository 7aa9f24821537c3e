#include "restart/hdf5/contents.hpp"
#include "restart/hdf5/driver.hpp"
#include "restart/hdf5/files.hpp"
#include "restart/hdf5/types.hpp"

#include <hdf5_hl.h>

namespace haloport::detail {

namespace {

// The file that an external link names would otherwise be opened with this file's driver. This is a callback
// because HDF5 crashes at exit after a failed open with H5Pset_elink_fapl.
herr_t prepare_linked_file(const char* /*file*/, const char* /*group*/, const char* /*linked_file*/,
                           const char* /*object*/, unsigned* /*flags*/, hid_t access, void* /*context*/) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  if (H5Pset_file_locking(access, false, true) < 0) return -1;
#endif
  return H5Pset_fapl_sec2(access);
}

Entry entry_of(hid_t dataset, const std::string& name) {
  Entry entry{.name = name,
              .element = element_of(Id(H5Dget_type(dataset))),
              .shape = shape_of(Id(H5Dget_space(dataset)))};
  if (checked(H5Aexists(dataset, first_index), "read the attributes of " + in_quotes(name)) > 0) {
    const Id first = H5Aopen(dataset, first_index, H5P_DEFAULT);
    entry.first.resize(static_cast<std::size_t>(H5Sget_simple_extent_npoints(Id(H5Aget_space(first)))));
    checked(H5Aread(first, H5T_NATIVE_UINT64, entry.first.data()), "read first_index of " + in_quotes(name));
  }
  return entry;
}

// The name of the dimension scale on one of a dataset's axes, or nothing.
std::string dimension_of(hid_t dataset, std::size_t axis) {
  std::string name;
  const auto keep = [](hid_t /*dataset*/, unsigned /*axis*/, hid_t scale, void* found) {
    std::string& text = *static_cast<std::string*>(found);
    text.resize(static_cast<std::size_t>(std::max<ssize_t>(H5DSget_scale_name(scale, nullptr, 0), 0)));
    H5DSget_scale_name(scale, text.data(), text.size() + 1);
    return 1;
  };
  if (checked(H5DSget_num_scales(dataset, static_cast<unsigned>(axis)), "find a dimension") > 0)
    checked(H5DSiterate_scales(dataset, static_cast<unsigned>(axis), nullptr, keep, &name),
            "find a dimension");
  return name;
}

std::optional<Variable> variable_of(hid_t dataset, const std::string& name) {
  Variable variable{entry_of(dataset, name)};
  Extents& shape = variable.entry.shape;
  if (shape.empty() || (name != time_name && dimension_of(dataset, 0) != time_name)) return std::nullopt;
  for (std::size_t axis = 1; axis < shape.size(); ++axis)
    variable.dimensions.push_back(dimension_of(dataset, axis));
  variable.steps = shape.front();
  shape.erase(shape.begin());
  return variable;
}

std::optional<Attribute> value_of(hid_t attribute) {
  const Id type = H5Aget_type(attribute);
  if (H5Sget_simple_extent_npoints(Id(H5Aget_space(attribute))) != 1) return std::nullopt;
  const auto read_as = [&](hid_t memory_type, auto value) {
    checked(H5Aread(attribute, memory_type, &value), "read an attribute");
    return value;
  };
  if (H5Tget_class(type) == H5T_INTEGER) return read_as(H5T_NATIVE_INT64, std::int64_t{});
  if (H5Tget_class(type) == H5T_FLOAT) return read_as(H5T_NATIVE_DOUBLE, 0.0);
  if (H5Tis_variable_str(type) <= 0) return std::nullopt;
  const std::unique_ptr<char, herr_t (*)(void*)> text(read_as(type, static_cast<char*>(nullptr)),
                                                      H5free_memory);
  return std::string(text ? text.get() : "");
}

class Hdf5Reader final : public StoreReader {
 public:
  Hdf5Reader(const std::string& path, const ByteSource& source)
      : driver_(&source), file_(driver_.run([&] {
          return Id(H5Fopen(path.c_str(), H5F_ACC_RDONLY, driver_.access()), "open the file");
        })) {
    checked(H5Pset_elink_cb(access_, prepare_linked_file, nullptr));
  }

  std::vector<FileItem> contents() override {
    return driver_.run([&] { return contents_of(file_); });
  }

  std::vector<Variable> variables() override {
    return driver_.run([&] {
      std::vector<Variable> found;
      for (const FileItem& link : links_of(file_)) {
        if (link.kind == FileItem::Kind::link || link.path.find('/') != std::string::npos) continue;
        const Id object(H5Oopen(file_, link.path.c_str(), H5P_DEFAULT), "open " + in_quotes(link.path));
        if (H5Iget_type(object) != H5I_DATASET) continue;
        if (auto variable = variable_of(object, link.path)) found.push_back(std::move(*variable));
      }
      return found;
    });
  }

  std::optional<Attribute> attribute(const std::string& object, const std::string& name) override {
    return driver_.run([&]() -> std::optional<Attribute> {
      const Id holder(H5Oopen(file_, object.c_str(), H5P_DEFAULT), "open " + in_quotes(object));
      if (checked(H5Aexists(holder, name.c_str()), "read the attributes of " + in_quotes(object)) == 0)
        return std::nullopt;
      return value_of(Id(H5Aopen(holder, name.c_str(), H5P_DEFAULT)));
    });
  }

  std::optional<Entry> find(const std::string& name) override {
    return driver_.run([&]() -> std::optional<Entry> {
      if (H5Lexists(file_, name.c_str(), access_) <= 0) return std::nullopt;
      const Id dataset = open(name);
      Entry entry = entry_of(dataset, name);
      check_elements_are_stored(dataset, name, entry.shape);
      return entry;
    });
  }

  void read(const Entry& entry, const Slab& slab, void* dense) override {
    driver_.run([&] {
      const Id dataset = open(entry.name);
      const Id part = H5Dget_space(dataset);
      if (!entry.shape.empty()) {
        checked(H5Sselect_hyperslab(part, H5S_SELECT_SET, sizes(slab.start).data(), nullptr,
                                    sizes(slab.count).data(), nullptr));
      }
      checked(H5Dread(dataset, type_of(entry), space_of(slab.count), part, H5P_DEFAULT, dense),
              "read " + in_quotes(entry.name));
    });
  }

 private:
  [[nodiscard]] Id open(const std::string& name) const {
    return {H5Dopen2(file_, name.c_str(), access_), "open the dataset " + in_quotes(name)};
  }

  Driver driver_;
  Id file_;
  Id access_ = H5Pcreate(H5P_DATASET_ACCESS);
};

}  // namespace

std::unique_ptr<StoreReader> hdf5_reader(const std::string& path, const ByteSource& file) {
  return std::make_unique<Hdf5Reader>(path, file);
}

}  // namespace haloport::detail
