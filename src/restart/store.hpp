// What output and restart need of a file format. The format's own library implements it, so that the rest of
// Haloport links none. It neither communicates nor touches the disk. Failures are an `Error` with the cause.
#pragma once

#include <haloport/error.hpp>
#include <haloport/hdf5.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace haloport::detail {

using Extents = std::vector<std::uint64_t>;

/// A dataset, row-major. A number has no extents.
struct Entry {
  std::string name;
  std::optional<ElementType> element;  ///< none, if the file's type is not one of ours
  Extents shape{};
  Extents first{};  ///< the global index of its first point; empty for zeros
};

/// A box of a dataset.
struct Slab {
  Extents start;
  Extents count;
};

/// Everything in a new file except the elements of its datasets.
struct FileLayout {
  struct Patch {
    std::uint64_t offset = 0;
    std::vector<std::byte> bytes;
  };

  std::uint64_t size = 0;
  std::vector<Patch> metadata;         ///< to be written in this order, and before the elements
  std::vector<std::uint64_t> offsets;  ///< where each dataset's elements start
};

struct FileItem {
  enum class Kind { dataset, group, link, type, attribute, comment, user_block };

  Kind kind = Kind::dataset;
  std::string path{};       ///< such as "fields/u"; empty for the root
  std::string attribute{};  ///< its name, if it is one
};

/// The bytes of a file that is read.
class ByteSource {
 public:
  virtual ~ByteSource() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  /// Fills all of `bytes`, or throws.
  virtual void read(std::uint64_t offset, std::span<std::byte> bytes) const = 0;
};

class StoreReader {
 public:
  virtual ~StoreReader() = default;
  /// All that the file holds, apart from the attributes that an `Entry` stands for.
  virtual std::vector<FileItem> contents() = 0;
  /// Throws if the dataset is there, but not all of its elements are.
  virtual std::optional<Entry> find(const std::string& name) = 0;
  virtual void read(const Entry& entry, const Slab& slab, void* dense) = 0;
};

class Store {
 public:
  virtual ~Store() = default;
  virtual FileLayout lay_out(const std::vector<Entry>& entries) = 0;
  /// The reader borrows `file`. Links to other files start from `path`.
  virtual std::unique_ptr<StoreReader> open(const std::string& path, const ByteSource& file) = 0;
};

HALOPORT_API void write_datasets(Store& store, const std::filesystem::path& path,
                                 const std::vector<Saved>& datasets, const WriteSpec& spec);
/// With an empty `comm`, over the ranks of the first field.
HALOPORT_API void read_datasets(Store& store, const Comm& comm, const std::filesystem::path& path,
                                const std::vector<Restored>& datasets);

}  // namespace haloport::detail
