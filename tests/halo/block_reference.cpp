#include "halo/block_reference.hpp"

#include <algorithm>
#include <numeric>

namespace haloport::test {

namespace {

using Space = std::array<std::int64_t, 3>;

Space moved(Space point, std::int64_t steps, const Space& direction) {
  for (std::size_t i = 0; i < 3; ++i) point[i] += steps * direction[i];
  return point;
}

std::int64_t dot(const Space& a, const Space& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// A tile of a cube about the origin: its two axes, and the way out.
using Face = std::array<Space, 3>;

// Rolls a frame over the edge that lies up or down one of its axes.
Face rolled(Face face, std::size_t axis, int way) {
  face[axis] = moved({}, -way, std::exchange(face[2], moved({}, way, face[axis])));
  return face;
}

std::vector<Face> faces_of_cube() {
  std::vector<Face> faces{{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}};
  while (faces.size() < 6) faces.push_back(rolled(faces.back(), (faces.size() - 1) % 2, 1));
  return faces;
}

bool within_levels(const TilePoint& point, const Index& cells) {
  return cells.size() < 3 || (point.at[2] >= 0 && point.at[2] <= 2 * cells[2]);
}

// Axis a of the tile is `axes[a]` of the box, up or down.
struct Patch {
  Box box;
  Index axes;
  Index signs;

  [[nodiscard]] std::int64_t origin(int axis) const {
    return (signs[axis] > 0 ? box.start : box.stop)[static_cast<int>(axes[axis])];
  }
  [[nodiscard]] int axis_along(std::int64_t box_axis) const {
    return static_cast<int>(std::ranges::find(axes, box_axis) - axes.begin());
  }
};

void cut_at_random(Random& random, const Box& box, int depth, std::vector<Box>& parts) {
  const auto axis = static_cast<int>(random.between(0, box.axes() - 1));
  if (depth == 0) return parts.push_back(box);
  if (box.extent(axis) < 2) return cut_at_random(random, box, depth - 1, parts);
  Box low = box;
  Box high = box;
  low.stop[axis] = high.start[axis] = random.between(box.start[axis] + 1, box.stop[axis] - 1);
  for (const Box& half : {low, high}) cut_at_random(random, half, depth - 1, parts);
}

std::optional<Contact> contact_between(const Patch& a, const Patch& b) {
  Contact contact;
  int flat_axes = 0;
  for (int axis = 0; axis < a.axes.size(); ++axis) {
    const auto along = static_cast<int>(a.axes[axis]);
    const int theirs = b.axis_along(along);
    const std::int64_t low = std::max(a.box.start[along], b.box.start[along]);
    const std::int64_t high = std::min(a.box.stop[along], b.box.stop[along]);
    flat_axes += low == high ? 1 : low > high ? 2 : 0;
    const auto [first, last] =
        std::minmax({a.signs[axis] * (low - a.origin(axis)), a.signs[axis] * (high - a.origin(axis))});
    contact.face.start.push_back(first);
    contact.face.stop.push_back(last);
    contact.axes.push_back(theirs);
    contact.signs.push_back(a.signs[axis] * b.signs[theirs]);
    contact.shift.push_back(b.signs[theirs] * (a.origin(axis) - b.origin(theirs)));
  }
  return flat_axes == 1 ? std::optional(contact) : std::nullopt;
}

// The cell whose owned face a point is comes first. The others follow, with axis 0 changing fastest.
std::optional<Term> holder_of(const BlockCase& problem, const TilePoint& place, Side owned_face) {
  for (unsigned others = 0; others < 1U << place.at.size(); ++others) {
    Index cell;
    Index point;
    for (int axis = 0; axis < place.at.size(); ++axis) {
      point.push_back(place.at[axis] / 2);
      cell.push_back(
          point[axis] -
          (place.at[axis] % 2 == 0 && ((others >> axis & 1) != 0) == (owned_face == Side::low) ? 1 : 0));
      const std::int64_t period = problem.geometry.domain.cells(place.tile)[axis];
      const std::int64_t wrap =
          axis == problem.geometry.periodic_axis ? (cell[axis] + period) % period - cell[axis] : 0;
      cell[axis] += wrap;
      point[axis] += wrap;
    }
    for (int rank = 0; const std::vector<Block>& blocks : problem.blocks) {
      const auto found = std::ranges::find_if(
          blocks, [&](const Block& block) { return block.tile == place.tile && block.box.contains(cell); });
      if (found != blocks.end()) {
        for (int axis = 0; axis < point.size(); ++axis) point[axis] -= found->box.start[axis];
        return Term{0, rank, static_cast<std::size_t>(found - blocks.begin()), LocalIndex(point)};
      }
      ++rank;
    }
  }
  return std::nullopt;
}

Term turned_to(Term source, const Term& target, const Quantity& quantity, const Index& frame) {
  source.field = target.field;
  source.component = target.component;
  const bool whole = quantity.kind == Quantity::Kind::whole_vector;
  if (quantity.kind == Quantity::Kind::scalar || (whole && target.component >= frame.size())) return source;
  const std::int64_t direction = frame[whole ? static_cast<int>(target.component) : quantity.axis];
  if (direction < 0 && quantity.kind != Quantity::Kind::length) source.factor = -1;
  if (whole) source.component = std::abs(direction) - 1;
  if (!whole) source.field += static_cast<std::size_t>(std::abs(direction) - 1 - quantity.axis);
  return source;
}

}  // namespace

Geometry tripolar_geometry(const Index& cells, Pivot pivot) {
  const std::int64_t around = 2 * cells[0];
  const std::int64_t seam = 2 * cells[1] - (pivot == Pivot::f ? 0 : 1);
  const auto places = [=](TilePoint point, Side owned_face) {
    const std::int64_t least = owned_face == Side::low ? 0 : 1;
    const auto wrapped = [&](std::int64_t x) { return (x - least + 10 * around) % around + least; };
    TilePoint image = point;
    point.at[0] = wrapped(point.at[0]);
    image.at[0] = wrapped((pivot == Pivot::t ? 2 : 0) - point.at[0]);
    image.at[1] = 2 * seam - point.at[1];
    image.frame[0] = -1;
    image.frame[1] = -2;
    std::vector<TilePoint> all;
    for (const TilePoint& place : {point, image}) {
      if (place.at[1] >= 0 && place.at[1] <= 2 * cells[1] && within_levels(place, cells) &&
          (all.empty() || all[0].at != place.at))
        all.push_back(place);
    }
    return all;
  };
  return {Domain::tripolar(cells, pivot), places, 0,
          [=](const TilePoint& place) { return place.at[1] > seam; }};
}

Geometry cube_geometry(const Index& cells) {
  const auto places = [cells, n = cells[0], faces = faces_of_cube()](const TilePoint& point,
                                                                     Side /*owned_face*/) {
    Space from_centre{point.at[0] - n, point.at[1] - n, n};
    std::vector<TilePoint> all;
    if ((std::abs(from_centre[0]) > n && std::abs(from_centre[1]) > n) || !within_levels(point, cells))
      return all;
    Face face = faces[static_cast<std::size_t>(point.tile)];
    for (const std::size_t axis : {0U, 1U}) {
      const int way = from_centre[axis] > 0 ? 1 : -1;
      for (; std::abs(from_centre[axis]) > n; from_centre[axis] -= 2 * way * n)
        face = rolled(face, axis, way);
    }
    const Space in_space =
        moved(moved(moved({}, from_centre[0], face[0]), from_centre[1], face[1]), n, face[2]);
    std::vector<Face> frames{face};
    for (const std::size_t axis : {0U, 1U}) {
      if (std::abs(from_centre[axis]) == n)
        frames.push_back(rolled(face, axis, from_centre[axis] > 0 ? 1 : -1));
    }
    for (const Face& frame : frames) {
      const auto tile = std::ranges::find(faces, frame[2], [](const Face& each) { return each[2]; });
      TilePoint& place = all.emplace_back(point);
      place.tile = static_cast<int>(tile - faces.begin());
      for (const std::size_t axis : {0U, 1U}) {
        place.at[static_cast<int>(axis)] = n + dot(in_space, (*tile)[axis]);
        place.frame[static_cast<int>(axis)] = dot(frame[axis], (*tile)[0]) + 2 * dot(frame[axis], (*tile)[1]);
      }
    }
    return all;
  };
  return {Domain::cubed_sphere(cells), places};
}

Geometry patchwork_geometry(Random& random, int axes) {
  std::vector<Box> boxes;
  cut_at_random(random, {Index::filled(axes, 0), Index::filled(axes, axes == 2 ? 9 : 4)},
                static_cast<int>(random.between(1, 3)), boxes);
  std::vector<Patch> patches;
  std::vector<Index> tiles;
  for (const Box& box : boxes) {
    std::vector<int> order(static_cast<std::size_t>(axes));
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    Patch& patch = patches.emplace_back(Patch{box, order, {}});
    tiles.emplace_back();
    for (const int axis : order) {
      patch.signs.push_back(random.pick({1, -1}));
      tiles.back().push_back(box.extent(axis));
    }
  }
  std::vector<Contact> contacts;
  for (std::size_t a = 0; a < patches.size(); ++a) {
    for (std::size_t b = random.one_in(2) ? 0 : a; b < patches.size(); ++b) {
      const std::optional<Contact> found = contact_between(patches[a], patches[b]);
      if (found)
        contacts.push_back(
            {static_cast<int>(a), found->face, static_cast<int>(b), found->axes, found->signs, found->shift});
    }
  }
  const auto places = [patches](const TilePoint& point, Side /*owned_face*/) {
    const Patch& own = patches[static_cast<std::size_t>(point.tile)];
    std::vector<TilePoint> all;
    for (const Patch& patch : patches) {
      TilePoint place{static_cast<int>(&patch - patches.data()), point.at, point.frame};
      bool inside = true;
      for (int axis = 0; axis < point.at.size(); ++axis) {
        const int theirs = patch.axis_along(own.axes[axis]);
        place.at[theirs] = patch.signs[theirs] * (2 * own.origin(axis) + own.signs[axis] * point.at[axis] -
                                                  2 * patch.origin(theirs));
        place.frame[axis] = own.signs[axis] * patch.signs[theirs] * (theirs + 1);
        inside &= place.at[theirs] >= 0 &&
                  place.at[theirs] <= 2 * patch.box.extent(static_cast<int>(own.axes[axis]));
      }
      if (inside) all.insert(&patch == &own ? all.begin() : all.end(), place);
    }
    return all;
  };
  return {Domain(tiles, contacts), places};
}

std::vector<std::vector<Block>> random_blocks(Random& random, const Domain& domain, int ranks, bool holes) {
  std::vector<std::vector<Block>> dealt(static_cast<std::size_t>(ranks));
  for (int tile = 0, kept = 0; tile < domain.tiles(); ++tile) {
    std::vector<Box> boxes;
    cut_at_random(random, {Index::filled(domain.axes(), 0), domain.cells(tile)},
                  static_cast<int>(random.between(0, domain.tiles() > 1 ? 2 : 4)), boxes);
    for (const Box& box : boxes) {
      if (!holes || kept++ == 0 || !random.one_in(4))
        dealt[static_cast<std::size_t>(random.between(0, ranks - 1))].push_back({tile, box});
    }
  }
  for (std::vector<Block>& blocks : dealt) random.shuffle(blocks);
  return dealt;
}

std::optional<std::vector<Term>> BlockCase::terms_of(const Term& target, Seam seam) const {
  const FieldSpec& field = fields[target.field];
  const Block& block = blocks[static_cast<std::size_t>(target.rank)][target.block];
  TilePoint point{block.tile, {}, {}};
  int ghost_axes = 0;
  for (int axis = 0; axis < target.at.size(); ++axis) {
    const std::int64_t depth = std::max(
        -target.at[axis], target.at[axis] + 1 - block.box.extent(axis) - (field.staggered[axis] ? 1 : 0));
    if (depth > 0 && !spec.layers.low.empty() && depth > spec.layers.low[axis]) return std::nullopt;
    ghost_axes += depth > 0 ? 1 : 0;
    point.at.push_back(2 * (block.box.start[axis] + target.at[axis]) + (field.staggered[axis] ? 0 : 1));
    point.frame.push_back(axis + 1);
  }
  const std::vector<TilePoint> places = geometry.places(point, field.owned_face);
  if (places.empty() || (spec.stencil == Stencil::star && ghost_axes > 1) ||
      (!spec.components.empty() && std::ranges::count(spec.components, target.component) == 0))
    return std::nullopt;

  std::vector<std::pair<std::vector<std::int64_t>, Term>> stored;  // each with what decides the owner
  for (const TilePoint& place : places) {
    const std::optional<Term> holder = holder_of(*this, place, field.owned_face);
    std::vector<std::int64_t> key{geometry.beyond_seam(place), seam != Seam::leave || &place != places.data(),
                                  place.tile};
    for (int axis = place.at.size(); axis-- > 0;) key.push_back(place.at[axis]);
    if (key[0] != 0) key[1] = 1;
    if (holder) stored.emplace_back(key, turned_to(*holder, target, field.quantity, place.frame));
  }
  std::ranges::sort(stored, {}, [](const auto& entry) { return entry.first; });
  std::vector<Term> terms;
  for (const auto& [key, term] : stored) {
    if (terms.empty() || (seam == Seam::average && key[0] == 0)) terms.push_back(term);
  }
  for (Term& term : terms) term.factor /= static_cast<double>(terms.size());
  return terms;
}

BlockCase random_block_case(std::uint64_t seed, int ranks) {
  Random random(seed);
  const int axes = random.one_in(4) ? 3 : 2;
  const std::int64_t side = random.between(2, 4);
  const auto with_levels = [&](std::int64_t x, std::int64_t y) {
    return axes == 2 ? Index{x, y} : Index{x, y, 2};
  };
  const bool is_patchwork = seed % 3 == 0;
  BlockCase problem{is_patchwork    ? patchwork_geometry(random, axes)
                    : seed % 3 == 1 ? cube_geometry(with_levels(side, side))
                                    : tripolar_geometry(with_levels(2 * side - 2, 5),
                                                        random.pick({Pivot::t, Pivot::f, Pivot::u})),
                    {}};
  problem.blocks = random_blocks(random, problem.geometry.domain, ranks, random.one_in(2));
  // A ghost on the seam between two other tiles of a patchwork has no one tile that it is a ghost of.
  problem.spec = {.stencil = random.pick({Stencil::box, Stencil::box, Stencil::star}),
                  .seam = random.pick({Seam::copy, Seam::average, is_patchwork ? Seam::copy : Seam::leave})};
  const std::int64_t ghosts = random.between(1, axes == 2 ? 3 : 2);
  if (random.one_in(4)) problem.spec.layers = random.between(0, ghosts);
  if (random.one_in(5)) problem.spec.components = {2, 0};

  const auto layout = [&] {
    FieldSpec spec{.ghosts = ghosts,
                   .components = problem.spec.components.empty() ? random.pick({1, 1, 2}) : 3};
    spec.owned_face = random.pick({Side::low, Side::high});
    if (random.one_in(2)) spec.missing = -7;
    return spec;
  };
  FieldSpec plain = layout();
  plain.staggered = PerAxis<bool>::filled(axes, random.one_in(2));
  if (!plain.staggered[0] && random.one_in(2))
    plain.components = axes + 1, plain.quantity = Quantity::whole_vector();
  problem.fields.push_back(plain);
  FieldSpec component = layout();
  const std::int64_t faces = random.between(0, 2);  // centres, a C grid, or a D grid
  const auto kind = random.pick({Quantity::Kind::vector, Quantity::Kind::vector, Quantity::Kind::length});
  for (int axis = 0; axis < axes; ++axis) {
    component.staggered = PerAxis<bool>::filled(axes, faces == 2);
    component.staggered[axis] = faces == 1;
    component.quantity = {kind, axis};
    problem.fields.push_back(component);
  }
  for (FieldSpec& field : problem.fields) {
    field.order = random.pick({Order::row_major, Order::column_major});
    field.component_order = random.pick({ComponentOrder::innermost, ComponentOrder::outermost});
  }
  return problem;
}

}  // namespace haloport::test
