// How the library's values cross into Python, and back.
#pragma once

#include "call_lock.hpp"
#include "handles.hpp"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace haloport::python {

using PyComm = Held<haloport_comm>;
using PyProcessGrid = Held<ProcessGrid>;
using PyGrid = Held<Grid>;
using PyIndexMap = Held<IndexMap>;
using PyBlockGrid = Held<BlockGrid>;

}  // namespace haloport::python

namespace nanobind::detail {

// Python's object for a handle is `Held`.
template <class Handle, class Held>
struct HeldCaster {
  NB_TYPE_CASTER(Handle, make_caster<Held>::Name)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    if (!isinstance<Held>(source)) return false;
    value = *inst_ptr<Held>(source);
    return true;
  }

  static handle from_cpp(const Handle& given, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    return nanobind::cast(Held({given})).release();
  }
};

template <>
struct type_caster<haloport::Comm> : HeldCaster<haloport::Comm, haloport::python::PyComm> {};
template <>
struct type_caster<haloport::ProcessGrid>
    : HeldCaster<haloport::ProcessGrid, haloport::python::PyProcessGrid> {};

// An integer is a bare value, and a tuple a list.
template <class T, class Space>
struct type_caster<haloport::PerAxis<T, Space>> {
  using List = haloport::PerAxis<T, Space>;
  static constexpr auto name =
      const_name<std::is_same_v<T, bool>>(io_name("int | tuple[int, ...]", "tuple[bool, ...]"),
                                          io_name("int | tuple[int, ...]", "tuple[int, ...]"));
  NB_TYPE_CASTER(List, name)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    std::int64_t entry = 0;
    value = {};  // one caster serves all entries of a list
    if (!isinstance<nanobind::tuple>(source)) {
      if (!try_cast(source, entry)) return false;
      value = entry;
      return true;
    }
    for (const handle given : borrow<nanobind::tuple>(source)) {
      if (value.size() == haloport::max_axes || !try_cast(given, entry)) return false;
      value.push_back(static_cast<T>(entry));
    }
    return true;
  }

  static handle from_cpp(const List& values, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    list entries;
    for (const T entry : values) entries.append(entry);
    return nanobind::tuple(entries).release();
  }
};

// A struct of two members is a tuple.
template <class Struct, class Member>
struct PairCaster {
  using Pair = std::pair<Member, Member>;
  NB_TYPE_CASTER(Struct, make_caster<Pair>::Name)

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    Pair given;
    auto& [first, second] = value;
    if (!try_cast(source, given)) return false;
    std::tie(first, second) = given;
    return true;
  }

  static handle from_cpp(const Struct& given, rv_policy /*policy*/, cleanup_list* /*cleanup*/) {
    const auto& [first, second] = given;
    return make_tuple(first, second).release();
  }
};

template <class Point>
struct type_caster<haloport::BasicBox<Point>> : PairCaster<haloport::BasicBox<Point>, Point> {};
template <>
struct type_caster<haloport::Ghosts> : PairCaster<haloport::Ghosts, haloport::Index> {};
template <>
struct type_caster<haloport::Place> : PairCaster<haloport::Place, int> {};
template <>
struct type_caster<haloport::Wire> : PairCaster<haloport::Wire, int> {};

}  // namespace nanobind::detail
