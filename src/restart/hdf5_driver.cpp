#include "restart/hdf5_driver.hpp"

#include <algorithm>
#include <limits>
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

  // Only the search for the superblock may look past the end of a source.
  static herr_t read(H5FD_t* file, H5FD_mem_t kind, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                     void* buffer) {
    Driver& driver = of(file);
    const std::span bytes(static_cast<std::byte*>(buffer), size);
    if (driver.source_ != nullptr && (kind != H5FD_MEM_SUPER || offset + size <= driver.source_size_))
      return guarded(driver, [&] { driver.source_->read(offset, bytes); });
    std::ranges::fill(bytes, std::byte{});
    for (const FileLayout::Patch& patch : driver.layout.metadata) {
      const auto start = std::max<std::uint64_t>(offset, patch.offset);
      const auto stop = std::min<std::uint64_t>(offset + size, patch.offset + patch.bytes.size());
      if (start < stop) std::copy_n(&patch.bytes[start - patch.offset], stop - start, &bytes[start - offset]);
    }
    return 0;
  }

  static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t offset, std::size_t size,
                      const void* buffer) {
    const auto* const bytes = static_cast<const std::byte*>(buffer);
    return guarded(of(file), [&] { of(file).layout.metadata.push_back({offset, {bytes, bytes + size}}); });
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
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t /*kind*/) -> haddr_t { return of(file).layout.size; };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
      of(file).layout.size = end;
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

Driver::~Driver() { H5FDunregister(id_); }

Id Driver::access() {
  Id access = H5Pcreate(H5P_FILE_ACCESS);
  const Callbacks::Info info{this};
  checked(H5Pset_driver(access, id_, &info));
  return access;
}

}  // namespace haloport::detail
