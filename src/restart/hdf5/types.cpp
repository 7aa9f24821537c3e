#include "restart/hdf5/types.hpp"

#include <algorithm>
#include <array>

namespace haloport::detail {

namespace {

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

}  // namespace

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

Extents shape_of(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return {0};
  std::vector<hsize_t> shape(static_cast<std::size_t>(checked(H5Sget_simple_extent_ndims(space))));
  H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  return {shape.begin(), shape.end()};
}

Id text_type() {
  Id type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  return type;
}

}  // namespace haloport::detail
