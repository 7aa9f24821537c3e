#include "halo/halo_spec.hpp"

#include "core/checks.hpp"
#include "field/rules.hpp"
#include "grid/blocks/domain_state.hpp"
#include "grid/indexed/index_map_state.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

template <class List>
void sort_distinct(List& list, std::string_view what, const std::string& call) {
  std::ranges::sort(list);
  if (const auto twice = std::ranges::adjacent_find(list); twice != list.end())
    fail(call, ": ", what, " ", *twice, " is chosen twice; give each once");
}

std::int64_t most_stored(Shapes fields, int axis, Side side) {
  std::int64_t most = 0;
  for (const auto& field : fields) {
    const Ghosts& ghosts = field->layout.spec.ghosts;
    most = std::max(most, (side == Side::low ? ghosts.low : ghosts.high)[axis]);
  }
  return most;
}

// A bare number may exceed what some axes or sides store, as long as one stores that many.
Index checked_layers(const Index& given, Side side, Shapes fields, const std::string& call) {
  if (given.empty()) return given;
  const int axes = fields[0]->layout.axes();
  std::int64_t widest = 0;
  for (int axis = 0; axis < axes; ++axis)
    widest = std::max({widest, most_stored(fields, axis, Side::low), most_stored(fields, axis, Side::high)});
  const Index layers = spell_out(given, axes, call, "layers");
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t stored = most_stored(fields, axis, side);
    const std::int64_t most = given.bare() ? widest : stored;
    if (layers[axis] < 0 || layers[axis] > most) {
      fail(call, ": layers is ", layers[axis], " on the ", name_of(side), " side of axis ", axis,
           ", where the fields store ", stored, "; give 0 to ", most);
    }
  }
  return layers;
}

void check_checkerboard(Shapes fields, const std::string& call) {
  const Grid& grid = fields[0]->grid;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const bool has_ghosts = std::ranges::any_of(
        fields, [&](const auto& field) { return field->layout.extent(axis) > field->layout.cells[axis]; });
    if (has_ghosts && grid.periodic()[axis] && grid.cells()[axis] % 2 != 0) {
      fail(call, ": a parity needs a checkerboard, but the periodic axis ", axis, " has ",
           counted(grid.cells()[axis], "cell"), "; use an even number, or Parity::both");
    }
  }
}

void refuse_options_of_grids(const HaloSpec& spec, bool on_map, const std::string& call) {
  const auto refuse_if = [&](bool given, std::string_view option) {
    if (given)
      fail(call, ": ", option, " is for fields on a Grid; leave it out for ",
           on_map ? "an index map" : "blocks");
  };
  refuse_if(on_map && spec.stencil != Stencil::box, "stencil");
  refuse_if(on_map && spec.sides != Sides::both, "sides");
  refuse_if(!spec.axes.empty(), "axes");
  refuse_if(spec.parity != Parity::both, "parity");
  refuse_if(spec.corners != Corners::automatic, "corners");
}

void check_on_map(HaloSpec& spec, const IndexMapState& map, const std::string& call) {
  const auto& [low, high] = spec.layers;
  if (low.empty() && high.empty()) return;
  if (map.kind == IndexMapState::Kind::shared)
    fail(call, ": a shared index map has no rings of ghosts; leave layers out");
  if (low.size() > 1 || low != high || low[0] < 0 || low[0] > map.rings) {
    fail(call, ": layers is ", low, low != high ? concat(" and ", high) : "", ", but the index map has ",
         counted(map.rings, "ring"), " of ghosts; give one number, up to ", map.rings);
  }
  spec.layers = {low[0]};
}

void check_on_boxes(HaloSpec& spec, Shapes fields, const std::string& call) {
  if (spec.axes.bare())
    fail(call, ": axes is the bare value ", spec.axes, "; give a list, such as {", spec.axes, "}");
  for (const std::int64_t axis : spec.axes) check_axis(axis, fields[0]->layout.axes(), call);
  sort_distinct(spec.axes, "axis", call);
  spec.layers.low = checked_layers(spec.layers.low, Side::low, fields, call);
  spec.layers.high = checked_layers(spec.layers.high, Side::high, fields, call);
  if (spec.parity != Parity::both) check_checkerboard(fields, call);
}

}  // namespace

HaloSpec checked_halo_spec(HaloSpec spec, Shapes fields, const std::string& call) {
  const Grid& grid = fields[0]->grid;
  const IndexMap& map = fields[0]->map;
  const BlockGrid& blocks = fields[0]->blocks.grid;
  if (!grid) refuse_options_of_grids(spec, !blocks, call);
  if (!blocks && spec.seam != Seam::copy) fail(call, ": seam is for fields on a BlockGrid; leave it out");
  map ? check_on_map(spec, Access::state(map), call) : check_on_boxes(spec, fields, call);
  sort_distinct(spec.components, "component", call);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldSpec& field = fields[i]->layout.spec;
    const std::string who = concat(call, ": ", fields.size() > 1 ? concat("field ", i, ": ") : "");
    for (const std::int64_t component : spec.components) {
      if (component < 0 || component >= field.components)
        fail(who, "there is no component ", component, "; choose from 0 to ", field.components - 1);
    }
    if (grid) check_rules(field, fields[i]->element, grid.cells(), grid.periodic(), who);
    if (!blocks) continue;
    for (const DomainState& domain = Access::state(blocks.domain()); const Tile& tile : domain.tiles)
      check_rules(field, fields[i]->element, tile.cells, domain.without_walls, who);
  }
  return spec;
}

void agree_on_halo_spec(Agreement& agreement, const HaloSpec& spec) {
  constexpr std::string_view remedy = "give every rank the same HaloSpec";
  const auto name = [](auto value, std::initializer_list<const char*> names) {
    return std::data(names)[static_cast<int>(value)];
  };
  const auto list = [](const auto& numbers) {
    std::string text;
    for (const std::int64_t number : numbers) text += concat(", ", number);
    return text.empty() ? "all" : concat("(", text.substr(2), ")");
  };
  agreement.same("the stencil is", name(spec.stencil, {"box", "star"}), remedy);
  agreement.same("the axes are", list(spec.axes), remedy);
  agreement.same("the sides are", name(spec.sides, {"both", "low", "high"}), remedy);
  agreement.same("the low layers are", list(spec.layers.low), remedy);
  agreement.same("the high layers are", list(spec.layers.high), remedy);
  agreement.same("the chosen components are", list(spec.components), remedy);
  agreement.same("the parity is", name(spec.parity, {"both", "even", "odd"}), remedy);
  agreement.same("the corners are", name(spec.corners, {"automatic", "direct", "axis_by_axis"}), remedy);
  agreement.same("the seam is", name(spec.seam, {"copy", "average", "leave"}), remedy);
}

}  // namespace haloport::detail
