// What output and restart need of a file format. The format's own library implements it, so that the rest of
// Haloport links none. It neither communicates nor touches the disk. Failures are an `Error` with the cause.
#pragma once

#include <haloport/error.hpp>
#include <haloport/series.hpp>

#include <algorithm>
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
  Extents first{};         ///< the global index of its first point; empty for zeros
  Extents staggered{};     ///< of a field in memory: a flag for each axis
  bool has_tiles = false;  ///< likewise: whether the first axis counts the tiles of a domain

  [[nodiscard]] bool has_components() const { return shape.size() > staggered.size(); }
};

/// The variable of a series that holds each step's time. It is also the first dimension of all the others.
inline constexpr const char* time_name = "time";

/// A dataset that has a value for each step of a series.
struct Variable {
  Entry entry;                            ///< of one step
  std::vector<std::string> dimensions{};  ///< a name for each extent of the entry
  std::uint64_t steps = 0;
};

/// A box of a dataset.
struct Slab {
  Extents start;
  Extents count;
};

struct Patch {
  std::uint64_t offset = 0;
  std::vector<std::byte> bytes;
};

/// Copies what the patches hold of the bytes from `offset` on into `bytes`. A later patch wins.
inline void overlay(const std::vector<Patch>& patches, std::uint64_t offset, std::span<std::byte> bytes) {
  for (const Patch& patch : patches) {
    const std::uint64_t start = std::max(offset, patch.offset);
    const auto stop = std::min<std::uint64_t>(offset + bytes.size(), patch.offset + patch.bytes.size());
    if (start < stop) std::copy_n(&patch.bytes[start - patch.offset], stop - start, &bytes[start - offset]);
  }
}

/// Where the bytes of a dataset lie in the file, from its byte `start` up to its next run.
struct ElementRun {
  std::uint64_t dataset = 0;
  std::uint64_t start = 0;
  std::uint64_t offset = 0;
};

/// A new file or a change to one, apart from the elements that the ranks write themselves.
struct FileLayout {
  std::uint64_t earlier_size = 0;
  std::uint64_t size = 0;
  /// In an order that keeps an existing file readable after each one.
  std::vector<Patch> metadata;
  /// Sorted. Datasets are numbered in the order in which they were given room.
  std::vector<ElementRun> runs;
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

class DatasetReader {
 public:
  virtual ~DatasetReader() = default;
  /// Throws if the dataset is there, but not all of its elements are.
  virtual std::optional<Entry> find(const std::string& name) = 0;
  virtual void read(const Entry& entry, const Slab& slab, void* dense) = 0;
};

class StoreReader : public DatasetReader {
 public:
  /// All that the file holds, apart from the attributes that an `Entry` stands for.
  virtual std::vector<FileItem> contents() = 0;
  /// Those of a series, by name, with the time among them.
  virtual std::vector<Variable> variables() = 0;
  /// None, too, if it is no single text or number. `object` is "/" for the file.
  virtual std::optional<Attribute> attribute(const std::string& object, const std::string& name) = 0;
};

/// Collects changes in memory.
class StoreEditor {
 public:
  virtual ~StoreEditor() = default;
  /// A plain dataset, with room for its elements.
  virtual void add_dataset(const Entry& entry) = 0;
  virtual void set_attribute(const std::string& object, const std::string& name, const Attribute& value) = 0;

  virtual void add_dimension(const std::string& name, const std::vector<double>& coordinates) = 0;
  /// Without steps. The time comes first.
  virtual void add_variable(const Variable& variable) = 0;
  /// Makes `step` a variable's last step, with room for a field's elements or with the value of `number`.
  virtual void add_step(const Entry& entry, std::uint64_t step, const void* number) = 0;
  /// Removes all but the first `steps`. The room is reused at once, so do not add steps in the same edit.
  virtual void cut_back(const Entry& entry, std::uint64_t steps) = 0;

  /// The last call.
  virtual FileLayout finish() = 0;
};

/// Readers and editors borrow `file`.
class Store {
 public:
  virtual ~Store() = default;
  /// Links to other files start from `path`.
  virtual std::unique_ptr<StoreReader> open(const std::string& path, const ByteSource& file) = 0;
  /// Without a file, it makes a new one.
  virtual std::unique_ptr<StoreEditor> edit(const ByteSource* file) = 0;
};

/// What the format's library exports as `haloport_hdf5_store`.
using MakeStore = void(std::unique_ptr<Store>&);

/// Loads that library. Throws with what to install if there is none.
std::unique_ptr<Store> hdf5_store();

}  // namespace haloport::detail
