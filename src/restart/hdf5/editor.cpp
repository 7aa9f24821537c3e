#include "core/divided_up.hpp"
#include "restart/hdf5/contents.hpp"
#include "restart/hdf5/driver.hpp"
#include "restart/hdf5/files.hpp"
#include "restart/hdf5/types.hpp"

#include <hdf5_hl.h>

#include <algorithm>

namespace haloport::detail {

namespace {

std::uint64_t parts_of(std::uint64_t total, std::uint64_t part) {
  return static_cast<std::uint64_t>(
      divided_up(static_cast<std::int64_t>(total), static_cast<std::int64_t>(part)));
}

// The chunks of one step, each contiguous in it. A chunk has one index of each axis before `axis`, and all of
// those after it.
struct Chunks {
  explicit Chunks(const Entry& entry)
      : shape(entry.shape), layer(entry.element.value_or(ElementType{}).size) {
    constexpr std::uint64_t largest = std::uint64_t{64} << 20;
    for (axis = shape.size() - 1; axis > 0 && layer * shape[axis] <= largest; --axis) layer *= shape[axis];
    const std::uint64_t most = std::max<std::uint64_t>(largest / layer, 1);
    shape[axis] = parts_of(shape[axis], parts_of(shape[axis], most));
    std::fill_n(shape.begin(), axis, 1);
  }

  Extents shape;
  std::uint64_t layer;  // the bytes of one index along `axis`
  std::size_t axis = 0;
};

std::vector<hsize_t> with_steps(std::uint64_t steps, Extents shape) {
  shape.insert(shape.begin(), steps);
  return sizes(shape);
}

std::vector<hsize_t> chunk_of(const Entry& entry) {
  constexpr hsize_t numbers = 512;
  return entry.shape.empty() ? std::vector{numbers} : with_steps(1, Chunks(entry).shape);
}

Id creation_properties() {
  Id creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  H5Pset_obj_track_times(creation, false);  // the same data gives the same file
  return creation;
}

void write_attribute(hid_t object, const std::string& name, hid_t type, hid_t space, const void* value) {
  const Id creation = H5Pcreate(H5P_ATTRIBUTE_CREATE);
  H5Pset_char_encoding(creation, H5T_CSET_UTF8);
  const std::string what = "write the attribute " + in_quotes(name);
  if (checked(H5Aexists(object, name.c_str()), what) > 0) checked(H5Adelete(object, name.c_str()), what);
  const Id attribute(H5Acreate2(object, name.c_str(), type, space, creation, H5P_DEFAULT), what);
  checked(H5Awrite(attribute, type, value), what);
}

// Elements go into the file as they lie in memory, which suits only the chunks and the type that we made.
void check_is_as_written(hid_t dataset, const Entry& entry) {
  const Id creation = H5Dget_create_plist(dataset);
  std::vector<hsize_t> chunk(entry.shape.size() + 1);
  if (H5Pget_layout(creation) == H5D_CHUNKED)
    H5Pget_chunk(creation, static_cast<int>(chunk.size()), chunk.data());
  if (chunk == chunk_of(entry) && H5Pget_nfilters(creation) == 0 &&
      H5Tequal(Id(H5Dget_type(dataset)), type_of(entry)) > 0)
    return;
  throw Error("another program has compressed or rearranged dataset " + in_quotes(entry.name) +
              ", so it can be read but not continued; go on in a new series");
}

class Hdf5Editor final : public StoreEditor {
 public:
  explicit Hdf5Editor(const ByteSource* source)
      : driver_(source), file_(driver_.run([&] {
          return Id(source != nullptr ? H5Fopen("/haloport", H5F_ACC_RDWR, driver_.access())
                                      : H5Fcreate("/haloport", H5F_ACC_TRUNC, H5P_DEFAULT, driver_.access()),
                    "open the file");
        })) {
    driver_.mark_opened();
  }

  void add_dataset(const Entry& entry) override {
    driver_.run([&] {
      const Id creation = creation_properties();
      H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
      const Id dataset = create(entry, space_of(entry.shape), creation);
      if (std::ranges::count(entry.shape, 0) == 0) runs_.push_back({datasets_, 0, H5Dget_offset(dataset)});
      ++datasets_;
    });
  }

  void set_attribute(const std::string& object, const std::string& name, const Attribute& value) override {
    driver_.run([&] {
      const Id holder(H5Oopen(file_, object.c_str(), H5P_DEFAULT), "open " + in_quotes(object));
      const Id one = H5Screate(H5S_SCALAR);
      if (const auto* const text = std::get_if<std::string>(&value)) {
        const char* const characters = text->c_str();
        write_attribute(holder, name, text_type(), one, &characters);
      } else if (const auto* const integer = std::get_if<std::int64_t>(&value)) {
        write_attribute(holder, name, H5T_NATIVE_INT64, one, integer);
      } else {
        write_attribute(holder, name, H5T_NATIVE_DOUBLE, one, std::get_if<double>(&value));
      }
    });
  }

  void add_dimension(const std::string& name, const std::vector<double>& coordinates) override {
    driver_.run([&] {
      const Id scale =
          create({name, element_type<double>}, space_of({coordinates.size()}), creation_properties());
      checked(H5Dwrite(scale, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, coordinates.data()),
              "write " + in_quotes(name));
      checked(H5DSset_scale(scale, name.c_str()), "make the dimension " + in_quotes(name));
    });
  }

  void add_variable(const Variable& variable) override {
    driver_.run([&] {
      const Entry& entry = variable.entry;
      const std::vector<hsize_t> chunk = chunk_of(entry);
      const auto axes = static_cast<int>(chunk.size());
      const Id creation = creation_properties();
      checked(H5Pset_chunk(creation, axes, chunk.data()));
      const Id space = H5Screate_simple(axes, with_steps(0, entry.shape).data(),
                                        with_steps(H5S_UNLIMITED, entry.shape).data());
      const Id dataset = create(entry, space, creation);
      const std::string what = "name the dimensions of " + in_quotes(entry.name);
      checked(entry.name == time_name ? H5DSset_scale(dataset, time_name)
                                      : H5DSattach_scale(dataset, open(time_name), 0),
              what);
      for (unsigned axis = 0; axis < variable.dimensions.size(); ++axis)
        checked(H5DSattach_scale(dataset, open(variable.dimensions[axis]), axis + 1), what);
    });
  }

  void add_step(const Entry& entry, std::uint64_t step, const void* number) override {
    driver_.run([&] {
      const Id dataset = resized(entry, step + 1);
      if (entry.shape.empty()) {
        const Id place = H5Dget_space(dataset);
        const hsize_t start = step;
        const hsize_t one = 1;
        checked(H5Sselect_hyperslab(place, H5S_SELECT_SET, &start, nullptr, &one, nullptr));
        checked(H5Dwrite(dataset, type_of(entry), space_of({1}), place, H5P_DEFAULT, number),
                "write " + in_quotes(entry.name));
      } else {
        place_chunks(dataset, entry, step);
      }
      ++datasets_;
    });
  }

  void cut_back(const Entry& entry, std::uint64_t steps) override {
    edit_ = Driver::Edit::removes;
    driver_.run([&] { resized(entry, steps); });
  }

  FileLayout finish() override {
    return driver_.run([&] {
      // A flush reports errors safely, which closing does not.
      checked(H5Fflush(file_, H5F_SCOPE_LOCAL), "complete the file");
      checked(H5Fclose(file_.release()), "complete the file");
      return FileLayout{driver_.opened_size(), driver_.size(), driver_.patches(edit_), std::move(runs_)};
    });
  }

 private:
  [[nodiscard]] Id open(const std::string& name) const {
    return {H5Dopen2(file_, name.c_str(), H5P_DEFAULT), "open the dataset " + in_quotes(name)};
  }

  Id create(const Entry& entry, hid_t space, hid_t creation) const {
    const Id links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    H5Pset_char_encoding(links, H5T_CSET_UTF8);
    Id dataset(H5Dcreate2(file_, entry.name.c_str(), type_of(entry), space, links, creation, H5P_DEFAULT),
               "create the dataset " + in_quotes(entry.name));
    if (!entry.first.empty())
      write_attribute(dataset, first_index, H5T_NATIVE_INT64, space_of({entry.first.size()}),
                      entry.first.data());
    return dataset;
  }

  Id resized(const Entry& entry, std::uint64_t steps) const {
    Id dataset = open(entry.name);
    if (!entry.shape.empty()) check_is_as_written(dataset, entry);
    checked(H5Dset_extent(dataset, with_steps(steps, entry.shape).data()), "resize " + in_quotes(entry.name));
    return dataset;
  }

  // HDF5's query for a chunk's address walks all chunks, so the driver watches where each is put instead.
  void place_chunks(hid_t dataset, const Entry& entry, std::uint64_t step) {
    const Chunks chunks(entry);
    const std::uint64_t length = chunks.shape[chunks.axis];
    const std::uint64_t extent = entry.shape[chunks.axis];
    std::uint64_t rows = 1;
    for (std::size_t axis = 0; axis < chunks.axis; ++axis) rows *= entry.shape[axis];
    Extents corner(entry.shape.size());
    for (std::uint64_t row = 0; row < rows; ++row) {
      std::uint64_t rest = row;
      for (std::size_t axis = chunks.axis; axis-- > 0; rest /= entry.shape[axis])
        corner[axis] = rest % entry.shape[axis];
      for (std::uint64_t start = 0; start < extent; start += length) {
        corner[chunks.axis] = start;
        checked(H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, with_steps(step, corner).data(),
                               length * chunks.layer, driver_.placeholder()),
                "make room for " + in_quotes(entry.name));
        runs_.push_back({datasets_, (row * extent + start) * chunks.layer, driver_.placed_at()});
      }
    }
  }

  Driver driver_;
  Id file_;
  Driver::Edit edit_ = Driver::Edit::adds;
  std::uint64_t datasets_ = 0;
  std::vector<ElementRun> runs_;
};

}  // namespace

std::unique_ptr<StoreEditor> hdf5_editor(const ByteSource* file) {
  return std::make_unique<Hdf5Editor>(file);
}

}  // namespace haloport::detail
