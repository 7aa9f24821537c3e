// What output and restart need of a file format. The format's own library implements it, so that the rest of
// Haloport links none.
#pragma once

#include <haloport/error.hpp>
#include <haloport/hdf5.hpp>

#include <cstdint>
#include <optional>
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

struct Slab {
  Extents start;
  Extents count;
};

enum class Passage { write, read };

/// Failures are an `Error` with only the cause. The destructor closes.
class Store {
 public:
  virtual ~Store() = default;

  /// By one rank alone: an empty file, and then its datasets, with their room.
  virtual void create(const std::string& path) = 0;
  virtual void define(const Entry& entry) = 0;

  /// The rest is collective, but for `close` after `create`.
  virtual void open(const std::string& path, const Comm& comm, Passage passage) = 0;
  virtual std::optional<Entry> find(const std::string& name) = 0;
  /// Between a part of a dataset and dense elements. A rank with nothing to move gives no slab.
  virtual void move(const Entry& entry, const Slab* slab, void* dense, Passage passage) = 0;
  virtual void close() = 0;
};

HALOPORT_API void write_datasets(Store& store, const std::filesystem::path& path,
                                 const std::vector<Saved>& datasets);
/// With an empty `comm`, over the ranks of the first field.
HALOPORT_API void read_datasets(Store& store, const Comm& comm, const std::filesystem::path& path,
                                const std::vector<Restored>& datasets);

}  // namespace haloport::detail
