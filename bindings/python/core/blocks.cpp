// Domains, grids of blocks, and fields on them.
#include "array_layout.hpp"
#include "core.hpp"

#include <nanobind/stl/tuple.h>

namespace haloport::python {

namespace {

using TileAndBox = std::pair<int, Box>;
using ContactMembers = std::tuple<int, Box, int, Index, Index, Index>;
using AddressShapeStrides = std::tuple<std::uintptr_t, std::vector<std::int64_t>, std::vector<std::int64_t>>;

std::vector<TileAndBox> pairs_of(std::span<const Block> blocks) {
  std::vector<TileAndBox> pairs;
  pairs.reserve(blocks.size());
  for (const auto& [tile, box] : blocks) pairs.emplace_back(tile, box);
  return pairs;
}

Domain make_domain(const std::vector<Index>& tiles, const std::vector<ContactMembers>& given) {
  std::vector<Contact> contacts;
  contacts.reserve(given.size());
  for (const auto& [tile, face, other_tile, axes, signs, shift] : given)
    contacts.push_back({tile, face, other_tile, axes, signs, shift});
  return {tiles, contacts};
}

struct SeaTest {
  std::function<bool(const Block&)> has_sea;
};

SeaTest make_sea_test(const Domain& domain, const nb::ndarray<const bool, nb::ndim<1>, nb::c_contig>& sea,
                      std::int64_t rim) {
  return {near_sea(domain, std::span(sea.data(), sea.size()), rim)};
}

// The typed layer has called the caller's functions, in the order in which the library asks. A block that is
// not needed has no weight.
BlockGridSpec spec_with(const Index& block, const std::vector<std::optional<double>>& weights) {
  const auto next = std::make_shared<std::array<std::size_t, 2>>();
  return {block, [&weights, next](const Block& /*block*/) { return weights.at((*next)[0]++).has_value(); },
          [&weights, next](const Block& /*block*/) {
            while (!weights.at((*next)[1])) ++(*next)[1];
            return weights[(*next)[1]++].value_or(0);
          }};
}

std::vector<std::vector<TileAndBox>> dealt_blocks(
    const Domain& domain, const Index& block,
    const std::optional<std::vector<std::optional<double>>>& weights, int ranks) {
  std::vector<std::vector<TileAndBox>> dealt;
  std::ranges::transform(
      deal_blocks(domain, ranks, weights ? spec_with(block, *weights) : BlockGridSpec{block}),
      std::back_inserter(dealt), pairs_of);
  return dealt;
}

PyBlockGrid make_block_grid(const PyComm& comm, const Domain& domain, const Index& block,
                            const std::vector<std::optional<double>>& weights) {
  return PyBlockGrid(BlockGrid(comm, domain, spec_with(block, weights)));
}

PyBlockGrid block_grid_from_owned(const PyComm& comm, const Domain& domain,
                                  const std::vector<TileAndBox>& given) {
  std::vector<Block> owned;
  owned.reserve(given.size());
  for (const auto& [tile, box] : given) owned.push_back({tile, box});
  return PyBlockGrid(BlockGrid::from_owned(comm, domain, owned));
}

PyField make_block_field(const PyBlockGrid& grid, const Array& like,
                         const std::vector<AddressShapeStrides>& given, int components_at,
                         const FieldSpec& spec, std::string numbering) {
  std::vector<bindings::BlockArray> arrays;
  arrays.reserve(given.size());
  for (const auto& [address, shape, strides] : given) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    arrays.push_back({reinterpret_cast<void*>(address), {shape, strides, components_at}});
  }
  return PyField({bindings::field_on_arrays(grid, element_of(like), arrays, spec), std::move(numbering)});
}

}  // namespace

void bind_blocks(nb::module_& module) {
  nb::class_<Domain>(module, "Domain")
      .def_static("make", make_domain)
      .def_static("box", Domain::box)
      .def_static("tripolar", Domain::tripolar)
      .def_static("cubed_sphere", Domain::cubed_sphere)
      .def("tiles", &Domain::tiles)
      .def("cells", &Domain::cells)
      .def("deal", dealt_blocks);
  nb::class_<SeaTest>(module, "SeaTest")
      .def_static("make", make_sea_test)
      .def("has_sea", [](const SeaTest& test, int tile, const Box& box) {
        return test.has_sea({tile, box});
      });
  nb::class_<PyBlockGrid>(module, "BlockGrid")
      .def_static("make", make_block_grid, InCollective())
      .def_static("from_owned", block_grid_from_owned, InCollective())
      .def("blocks", [](const PyBlockGrid& grid, int rank) { return pairs_of(grid.blocks(rank)); })
      .def("owner", &BlockGrid::owner)
      .def("describe", &BlockGrid::describe)
      .def("field", make_block_field);
  spec_class<FieldSpec>()
      .def("set_quantity",
           [](FieldSpec& spec, int kind, int axis) {
             spec.quantity = {static_cast<Quantity::Kind>(kind), axis};
           })
      .def("set_missing", [](FieldSpec& spec, double value) { spec.missing = value; })
      .def("block_extents", [](const FieldSpec& spec, const Box& box) {
        return Index(bindings::stored_extents(Block{0, box}, spec));
      });
  nb::borrow<nb::class_<PyField>>(nb::type<PyField>())
      .def("blocks",
           [](const PyField& field) {
             std::vector<PyField> views;
             views.reserve(field.blocks().size());
             for (const AnyField& block : field.blocks())
               views.emplace_back(NumberedField{{{}, block}, field.numbering});
             return views;
           })
      .def(
          "fill_corners", [](PyField& field, int axis) { fill_corners(field, axis); }, Locked());
}

}  // namespace haloport::python
