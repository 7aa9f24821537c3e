// The only code that calls HDF5. It is a library of its own.
#include "restart/store.hpp"

#include <hdf5.h>

#include <array>
#include <utility>

namespace haloport {

namespace {

using namespace detail;
using Kind = ElementType::Kind;

constexpr const char* first_index = "first_index";

// The innermost entry of HDF5's error stack is the cause.
template <class Status>
Status checked(Status status, const std::string& what) {
  if (status >= 0) return status;
  std::string cause;
  const auto keep = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
  throw Error("HDF5 cannot " + what + ": " + cause);
}

class Id {
 public:
  Id(hid_t id, const std::string& what = "go on") : id_(checked(id, what)) {}
  Id(Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Id& operator=(Id&&) = delete;
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const noexcept { return id_; }

 private:
  hid_t id_;
};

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

// A complex number is what h5py takes for one.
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

class Hdf5Store final : public Store {
 public:
  // HDF5 would print its error stack on every rank.
  Hdf5Store() {
    H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  }
  Hdf5Store(const Hdf5Store&) = delete;
  Hdf5Store& operator=(const Hdf5Store&) = delete;
  ~Hdf5Store() override {
    if (file_ >= 0) H5Fclose(file_);
    H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
  }

  void create(const std::string& path) override {
    file_ = checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), "create the file");
  }

  void define(const Entry& entry) override {
    const Id links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_char_encoding(links, H5T_CSET_UTF8);
    const Id layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(layout, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(layout, H5D_FILL_TIME_NEVER);
    H5Pset_obj_track_times(layout, false);  // the same data gives the same file
    const Id dataset(H5Dcreate2(file_, entry.name.c_str(), type_of(entry), space_of(entry.shape), links,
                                layout, H5P_DEFAULT),
                     "create the dataset " + entry.name);
    if (entry.first.empty()) return;
    const Id first = H5Acreate2(dataset, first_index, H5T_NATIVE_INT64, space_of({entry.first.size()}),
                                H5P_DEFAULT, H5P_DEFAULT);
    checked(H5Awrite(first, H5T_NATIVE_UINT64, entry.first.data()), "write an attribute");
  }

  void open(const std::string& path, [[maybe_unused]] const Comm& comm, Passage passage) override {
    const Id access = H5Pcreate(H5P_FILE_ACCESS);
    std::string prefix;
#if HALOPORT_MPI
    H5Pset_fapl_mpio(access, comm.mpi(), MPI_INFO_NULL);
    H5Pset_all_coll_metadata_ops(access, true);
    H5Pset_dxpl_mpio(transfer_, H5FD_MPIO_COLLECTIVE);
#endif
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
    constexpr std::size_t longest_path = 236;  // a longer one overflows a buffer there
    if (path.size() > longest_path)
      throw Error("the path is too long for Open MPI 4; give a relative one, or use a link");
#endif
#ifdef ROMIO_VERSION
    // It takes all before the first colon for the name of a file system.
    if (path.find(':') != std::string::npos) prefix = "ufs:";
#endif
    writes_ = passage == Passage::write;
    file_ = checked(H5Fopen((prefix + path).c_str(), writes_ ? H5F_ACC_RDWR : H5F_ACC_RDONLY, access),
                    "open the file");
  }

  std::optional<Entry> find(const std::string& name) override {
    const hid_t id = H5Dopen2(file_, name.c_str(), H5P_DEFAULT);
    if (id < 0) return std::nullopt;
    const Id dataset = id;
    const Id space = H5Dget_space(dataset);
    std::vector<hsize_t> shape(static_cast<std::size_t>(H5Sget_simple_extent_ndims(space)));
    H5Sget_simple_extent_dims(space, shape.data(), nullptr);
    Entry entry{
        .name = name, .element = element_of(Id(H5Dget_type(dataset))), .shape = {shape.begin(), shape.end()}};
    if (H5Sget_simple_extent_type(space) == H5S_NULL) entry.shape = {0};
    if (H5Aexists(dataset, first_index) > 0) {
      const Id first = H5Aopen(dataset, first_index, H5P_DEFAULT);
      entry.first.resize(static_cast<std::size_t>(H5Sget_simple_extent_npoints(Id(H5Aget_space(first)))));
      checked(H5Aread(first, H5T_NATIVE_UINT64, entry.first.data()), "read first_index of " + name);
    }
    return entry;
  }

  void move(const Entry& entry, const Slab* slab, void* dense, Passage passage) override {
    const Id dataset = H5Dopen2(file_, entry.name.c_str(), H5P_DEFAULT);
    const Id part = H5Dget_space(dataset);
    const Id memory = space_of(slab != nullptr ? slab->count : entry.shape);
    if (slab == nullptr) {
      H5Sselect_none(part);
      H5Sselect_none(memory);
    } else if (!entry.shape.empty()) {
      H5Sselect_hyperslab(part, H5S_SELECT_SET, sizes(slab->start).data(), nullptr, sizes(slab->count).data(),
                          nullptr);
    }
    if (passage == Passage::write) {
      checked(H5Dwrite(dataset, type_of(entry), memory, part, transfer_, dense), "write " + entry.name);
    } else {
      checked(H5Dread(dataset, type_of(entry), memory, part, transfer_, dense), "read " + entry.name);
    }
  }

  void close() override {
    if (writes_) checked(H5Fflush(file_, H5F_SCOPE_LOCAL), "flush the file");
    checked(H5Fclose(std::exchange(file_, H5I_INVALID_HID)), "close the file");
  }

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
  Id transfer_ = H5Pcreate(H5P_DATASET_XFER);
  hid_t file_ = H5I_INVALID_HID;
  bool writes_ = false;
};

}  // namespace

void write_hdf5(const std::filesystem::path& path, const std::vector<Saved>& datasets) {
  Hdf5Store store;
  write_datasets(store, path, datasets);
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
