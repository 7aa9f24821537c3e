/// \file
/// Output and restart. Where Haloport was built without HDF5, these calls say what to install.
#pragma once

#include <haloport/field_sums.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace haloport {

/// A name in a file, and the field or the number that it stands for. It keeps a temporary, and refers to all
/// else.
template <class Void>
struct BasicDataset {
  template <class F>
  requires std::derived_from<std::remove_cvref_t<F>, FieldBase> BasicDataset(std::string its_name, F&& given)
      : name(std::move(its_name)) {
    auto& held = hold(std::forward<F>(given));
    field = &held;
    data = held.data();
    if (held) element = held.element();
  }

  /// A number that is the same on every rank, such as the time.
  template <class T>
  requires Number<std::remove_cvref_t<T>> BasicDataset(std::string its_name, T&& number)
      : name(std::move(its_name)), element(element_type<std::remove_cvref_t<T>>) {
    data = &hold(std::forward<T>(number));
  }

  /// A number whose type is known only at run time.
  BasicDataset(std::string its_name, Void* number, const ElementType& type)
      : name(std::move(its_name)), data(number), element(type) {}

  std::string name;
  const FieldBase* field = nullptr;
  Void* data = nullptr;
  ElementType element;
  /// \cond
  // For the bindings: each component's number in the field, in the file's order. By default the same.
  std::vector<std::uint64_t> numbering{};
  /// \endcond

 private:
  template <class T>
  T& hold(T&& given) {
    if constexpr (std::is_lvalue_reference_v<T>) {
      return given;
    } else {
      const auto kept = std::make_shared<T>(std::forward<T>(given));
      temporary_ = kept;
      return *kept;
    }
  }

  std::shared_ptr<const void> temporary_;
};

using Saved = BasicDataset<const void>;
using Restored = BasicDataset<void>;

/// Options of `write_hdf5`.
struct WriteSpec {
  /// Whether to replace a file that holds more than the datasets that are written, or is no HDF5 file.
  bool replace = false;
};

/// Writes a file that holds each field's owned cells as a dataset of the global shape, and returns when it is
/// on the disk. It refuses to replace a file that holds anything else. If the write fails or is killed, an
/// earlier file stays whole. Collective over the fields' ranks.
HALOPORT_API void write_hdf5(const std::filesystem::path& path, const std::vector<Saved>& datasets,
                             const WriteSpec& spec = {});

/// Fills each field's owned cells, on any decomposition. If a dataset is missing, was never written, or has
/// another shape or type, it throws before anything changes. Collective over the fields' ranks.
HALOPORT_API void read_hdf5(const std::filesystem::path& path, const std::vector<Restored>& datasets);
/// The same over `comm`, so that numbers can be read before any field is made. A rank that a grid leaves out
/// gives an empty field.
HALOPORT_API void read_hdf5(const Comm& comm, const std::filesystem::path& path,
                            const std::vector<Restored>& datasets);

namespace detail {
// The first extent of a dataset. Collective.
std::int64_t length_in_file(const Comm& comm, const std::filesystem::path& path, const std::string& name,
                            const std::string& caller);
}  // namespace detail

}  // namespace haloport
