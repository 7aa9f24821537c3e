#include "restart/hdf5/driver.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <new>

namespace haloport::detail {

struct Driver::Callbacks {
  struct Info {
    Driver* driver;
  };
  struct OpenFile : H5FD_t {
    Driver* driver;
  };

  static Driver& of(const H5FD_t* file) { return *static_cast<const OpenFile*>(file)->driver; }

  static H5FD_t* open(const char* /*name*/, unsigned /*flags*/, hid_t access, haddr_t /*limit*/) {
    return new (std::nothrow) OpenFile{{}, static_cast<const Info*>(H5Pget_driver_info(access))->driver};
  }

  static herr_t close(H5FD_t* file) {
    delete static_cast<OpenFile*>(file);
    return 0;
  }

  // No exception may pass through HDF5.
  template <class Work>
  static herr_t guarded(Driver& driver, const Work& work) {
    try {
      work();
      return 0;
    } catch (...) {
      driver.failure_ = std::current_exception();
      return -1;
    }
  }

  static herr_t read(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                     void* buffer) {
    Driver& driver = of(file);
    return guarded(driver, [&] {
      const std::span bytes(static_cast<std::byte*>(buffer), size);
      // Only an edit and the search for the superblock may look past the end of a source.
      if (driver.source_ != nullptr && driver.patches_.empty() && kind != H5FD_MEM_SUPER) {
        driver.source_->read(offset, bytes);
      } else {
        driver.read_edited(offset, bytes);
      }
    });
  }

  static herr_t write(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                      const void* buffer) {
    Driver& driver = of(file);
    const auto* const bytes = static_cast<const std::byte*>(buffer);
    return guarded(driver, [&] {
      if (buffer == driver.placeholder()) {
        driver.placed_at_ = offset;
        return;
      }
      driver.patches_.push_back({offset, {bytes, bytes + size}});
      driver.kinds_.push_back(kind);
    });
  }

  static hid_t register_driver() {
    H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION
    driver.version = H5FD_CLASS_VERSION;
    driver.value = 511;  // among those that are free for private use
#endif
    driver.name = "haloport";
    driver.maxaddr = std::numeric_limits<std::int64_t>::max();
    driver.fc_degree = H5F_CLOSE_STRONG;
    driver.fapl_size = sizeof(Info);
    driver.open = open;
    driver.close = close;
    driver.read = read;
    driver.write = write;
    driver.query = [](const H5FD_t* /*file*/, unsigned long* features) {
      *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
      return 0;
    };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t /*kind*/) -> haddr_t { return of(file).source_size_; };
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t /*kind*/) -> haddr_t { return of(file).size_; };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
      of(file).size_ = end;
      return 0;
    };
    return checked(H5FDregister(&driver), "register a file driver");
  }
};

// The driver is registered for each file, since the program may close the HDF5 library in between.
Driver::Driver(const ByteSource* source)
    : source_(source),
      source_size_(source != nullptr ? source->size() : 0),
      id_(Callbacks::register_driver()) {}

Driver::~Driver() {
  const Hdf5Lock lock;
  H5FDunregister(id_);
}

Id Driver::access() {
  Id access = H5Pcreate(H5P_FILE_ACCESS);
  const Callbacks::Info info{this};
  checked(H5Pset_driver(access, id_, &info));
  // The order of the patches suits the earliest format, which is no longer the default from HDF5 2 on.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST));
#if H5_VERSION_GE(1, 12, 0)
  // Another connector, as from HDF5_VOL_CONNECTOR, might read the placeholder.
  checked(H5Pset_vol(access, H5VL_NATIVE, nullptr));
#endif
  // An edit would leave the rest of each block unused for good.
  if (source_ != nullptr) {
    H5Pset_meta_block_size(access, 0);
    H5Pset_small_data_block_size(access, 0);
  }
  return access;
}

void Driver::read_edited(std::uint64_t offset, std::span<std::byte> bytes) const {
  std::ranges::fill(bytes, std::byte{});
  if (offset < source_size_)
    source_->read(offset, bytes.first(std::min<std::uint64_t>(bytes.size(), source_size_ - offset)));
  overlay(patches_, offset, bytes);
}

std::vector<Patch> Driver::patches(Edit edit) const {
  if (source_ == nullptr) return patches_;
  // The headers hold the number of steps, so they follow what is added and precede what is removed. The nodes
  // of an index go from its root down, so that an entry that moves to a new node is never out of reach.
  const int headers = edit == Edit::adds ? 1 : -1000;
  std::map<std::pair<int, std::uint64_t>, std::size_t> lengths;
  for (std::size_t i = 0; i < patches_.size(); ++i) {
    const auto& [offset, bytes] = patches_[i];
    constexpr std::size_t level_byte = 5;
    int order = edit == Edit::adds ? -1000 : 1;
    if (kinds_[i] == H5FD_MEM_OHDR) order = headers;
    if (kinds_[i] == H5FD_MEM_BTREE && bytes.size() > level_byte)
      order = -std::to_integer<int>(bytes[level_byte]);
    std::size_t& length = lengths[{order, offset}];
    length = std::max(length, bytes.size());
  }

  // All headers go in one write where they lie close, so that every dataset gains its step at once.
  constexpr std::uint64_t widest_gap = std::uint64_t{1} << 16;
  std::vector<Patch> ordered;
  int last_order = 0;
  for (const auto& [key, length] : lengths) {
    const auto [order, offset] = key;
    const bool joins = order == headers && last_order == headers && offset < opened_size_ &&
                       offset <= ordered.back().offset + ordered.back().bytes.size() + widest_gap;
    if (!joins) ordered.push_back({offset, {}});
    Patch& patch = ordered.back();
    patch.bytes.resize(std::max<std::size_t>(patch.bytes.size(), offset + length - patch.offset));
    last_order = order;
  }
  for (Patch& patch : ordered) read_edited(patch.offset, patch.bytes);
  return ordered;
}

}  // namespace haloport::detail
