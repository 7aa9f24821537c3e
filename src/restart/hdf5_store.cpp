// The HDF5 format. Only the files named hdf5_* call HDF5, and they are a library of their own.
#include "restart/hdf5_contents.hpp"
#include "restart/hdf5_driver.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace haloport {

namespace {

using namespace detail;
using Kind = ElementType::Kind;

hid_t native_number(Kind kind, std::size_t size) {
  const std::array all{H5T_NATIVE_INT8,  H5T_NATIVE_INT16,  H5T_NATIVE_INT32,  H5T_NATIVE_INT64,
                       H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32, H5T_NATIVE_UINT64,
                       H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_LDOUBLE};
  for (std::size_t i = kind == Kind::real               ? 8
                       : kind == Kind::unsigned_integer ? 4
                                                        : 0,
                   last = std::min(i + 4, all.size());
       i < last; ++i) {
    if (H5Tget_size(all.at(i)) == size) return all.at(i);
  }
  throw Error("HDF5 has no type for " + to_string(ElementType{kind, size}) + "; use another");
}

// Complex numbers use h5py's convention: a compound of "r" and "i".
Id type_of(const Entry& entry) {
  const ElementType element = entry.element.value_or(ElementType{});
  if (element.kind == Kind::opaque) return H5Tcreate(H5T_OPAQUE, element.size);
  if (element.kind != Kind::complex) return H5Tcopy(native_number(element.kind, element.size));
  Id pair = H5Tcreate(H5T_COMPOUND, element.size);
  H5Tinsert(pair, "r", 0, native_number(Kind::real, element.size / 2));
  H5Tinsert(pair, "i", element.size / 2, native_number(Kind::real, element.size / 2));
  return pair;
}

std::optional<ElementType> element_of(hid_t type) {
  const std::size_t size = H5Tget_size(type);
  const auto has_real = [&](const char* name) {
    const int member = H5Tget_member_index(type, name);
    return member >= 0 && H5Tget_member_class(type, static_cast<unsigned>(member)) == H5T_FLOAT;
  };
  switch (H5Tget_class(type)) {
    case H5T_OPAQUE: return ElementType{Kind::opaque, size};
    case H5T_FLOAT: return ElementType{Kind::real, size};
    case H5T_INTEGER:
      return ElementType{H5Tget_sign(type) == H5T_SGN_NONE ? Kind::unsigned_integer : Kind::signed_integer,
                         size};
    case H5T_COMPOUND:
      if (H5Tget_nmembers(type) == 2 && has_real("r") && has_real("i"))
        return ElementType{Kind::complex, size};
      [[fallthrough]];
    default: return std::nullopt;
  }
}

std::vector<hsize_t> sizes(const Extents& extents) { return {extents.begin(), extents.end()}; }

Id space_of(const Extents& shape) {
  return H5Screate_simple(static_cast<int>(shape.size()), sizes(shape).data(), nullptr);
}

// Returns the offset of the dataset's elements.
std::uint64_t define(hid_t file, const Entry& entry) {
  const Id links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  H5Pset_char_encoding(links, H5T_CSET_UTF8);
  const Id layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(layout, false);  // the same data gives the same file
  const Id dataset(
      H5Dcreate2(file, entry.name.c_str(), type_of(entry), space_of(entry.shape), links, layout, H5P_DEFAULT),
      "create the dataset " + entry.name);
  if (!entry.first.empty()) {
    const Id first = H5Acreate2(dataset, first_index, H5T_NATIVE_INT64, space_of({entry.first.size()}),
                                H5P_DEFAULT, H5P_DEFAULT);
    checked(H5Awrite(first, H5T_NATIVE_UINT64, entry.first.data()), "write an attribute");
  }
  return H5Dget_offset(dataset);
}

// The file that an external link names would otherwise be opened with this file's driver. This is a callback
// because HDF5 crashes at exit after a failed open with H5Pset_elink_fapl.
herr_t prepare_linked_file(const char* /*file*/, const char* /*group*/, const char* /*linked_file*/,
                           const char* /*object*/, unsigned* /*flags*/, hid_t access, void* /*context*/) {
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
  if (H5Pset_file_locking(access, false, true) < 0) return -1;
#endif
  return H5Pset_fapl_sec2(access);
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

  std::optional<Entry> find(const std::string& name) override {
    return driver_.run([&]() -> std::optional<Entry> {
      if (H5Lexists(file_, name.c_str(), access_) <= 0) return std::nullopt;
      const Id dataset = open(name);
      const Id space = H5Dget_space(dataset);
      std::vector<hsize_t> shape(static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
      H5Sget_simple_extent_dims(space, shape.data(), nullptr);
      Entry entry{.name = name,
                  .element = element_of(Id(H5Dget_type(dataset))),
                  .shape = {shape.begin(), shape.end()}};
      if (H5Sget_simple_extent_type(space) == H5S_NULL) entry.shape = {0};
      if (checked(H5Aexists(dataset, first_index), "read the attributes of " + name) > 0) {
        const Id first = H5Aopen(dataset, first_index, H5P_DEFAULT);
        entry.first.resize(static_cast<std::size_t>(H5Sget_simple_extent_npoints(Id(H5Aget_space(first)))));
        checked(H5Aread(first, H5T_NATIVE_UINT64, entry.first.data()), "read first_index of " + name);
      }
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
      return checked(H5Dread(dataset, type_of(entry), space_of(slab.count), part, H5P_DEFAULT, dense),
                     "read " + entry.name);
    });
  }

 private:
  [[nodiscard]] Id open(const std::string& name) const {
    return {H5Dopen2(file_, name.c_str(), access_), "open the dataset " + name};
  }

  Driver driver_;
  Id file_;
  Id access_ = H5Pcreate(H5P_DATASET_ACCESS);
};

class Hdf5Store final : public Store {
 public:
  // HDF5 would print its error stack on every rank.
  Hdf5Store() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Hdf5Store(const Hdf5Store&) = delete;
  Hdf5Store& operator=(const Hdf5Store&) = delete;
  ~Hdf5Store() override { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

  FileLayout lay_out(const std::vector<Entry>& entries) override {
    Driver driver;
    driver.run([&] {
      const Id file(H5Fcreate("/haloport", H5F_ACC_TRUNC, H5P_DEFAULT, driver.access()), "create the file");
      for (const Entry& entry : entries) driver.layout.offsets.push_back(define(file, entry));
      return checked(H5Fflush(file, H5F_SCOPE_LOCAL), "complete the file");
    });
    return std::move(driver.layout);
  }

  std::unique_ptr<StoreReader> open(const std::string& path, const ByteSource& file) override {
    return std::make_unique<Hdf5Reader>(path, file);
  }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

}  // namespace

void write_hdf5(const std::filesystem::path& path, const std::vector<Saved>& datasets,
                const WriteSpec& spec) {
  Hdf5Store store;
  write_datasets(store, path, datasets, spec);
}

void read_hdf5(const std::filesystem::path& path, const std::vector<Restored>& datasets) {
  Hdf5Store store;
  read_datasets(store, {}, path, datasets);
}

void read_hdf5(const Comm& comm, const std::filesystem::path& path, const std::vector<Restored>& datasets) {
  Hdf5Store store;
  read_datasets(store, comm, path, datasets);
}

}  // namespace haloport
