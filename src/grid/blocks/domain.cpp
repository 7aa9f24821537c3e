// Checking a domain's contacts, and listing them for both of their tiles.
#include "core/checks.hpp"
#include "core/hash.hpp"
#include "grid/blocks/domain_state.hpp"
#include "grid/decomposition.hpp"

#include <algorithm>
#include <limits>

namespace haloport {

using namespace detail;

namespace {

Box in_half_cells(Box nodes) {
  for (Index* corner : {&nodes.start, &nodes.stop}) {
    for (std::int64_t& node : *corner) node *= 2;
  }
  return nodes;
}

// The axis across a face, or -1 unless the box is flat along exactly one, and lies within the tile.
int normal_of(const Box& face, const Index& cells) {
  int normal = -1;
  for (int axis = 0; axis < cells.size(); ++axis) {
    if (face.start[axis] < 0 || face.stop[axis] > cells[axis] || face.start[axis] > face.stop[axis])
      return -1;
    if (face.start[axis] == face.stop[axis] && std::exchange(normal, axis) >= 0) return -1;
  }
  return normal;
}

Contact spelled_out(Contact contact, int axes, const std::string& who) {
  contact.face = {one_per_axis(contact.face.start, axes, who, "the face's start"),
                  one_per_axis(contact.face.stop, axes, who, "the face's stop")};
  contact.shift = spell_out(contact.shift, axes, who, "shift");
  contact.signs =
      contact.signs.empty() ? Index::filled(axes, 1) : spell_out(contact.signs, axes, who, "signs");
  Index same;
  for (int axis = 0; axis < axes; ++axis) same.push_back(axis);
  if (contact.axes.empty()) contact.axes = same;
  if (!std::ranges::is_permutation(contact.axes, same))
    fail(who, ": axes is ", contact.axes, "; list each axis once");
  for (int axis = 0; axis < axes; ++axis) {
    if (contact.signs[axis] != 1 && contact.signs[axis] != -1)
      fail(who, ": signs is ", contact.signs, "; give only 1 and -1");
    if (contact.shift[axis] < -most_cells || contact.shift[axis] > most_cells)
      fail(who, ": the shift leads far outside the other tile");
  }
  return contact;
}

// The contact from its tile, and from the other.
std::pair<Junction, Junction> junctions_of(const Contact& contact, const DomainState& domain,
                                           const std::string& who) {
  const Index& cells = domain.tile(contact.tile).cells;
  const Index& other_cells = domain.tile(contact.other_tile).cells;
  const int normal = normal_of(contact.face, cells);
  if (normal < 0 || contact.face.start[normal] % cells[normal] != 0) {
    fail(who, ": the nodes from ", contact.face.start, " to ", contact.face.stop,
         " are no part of a face of tile ", contact.tile, ", which has ", shape_text(cells),
         " cells; along one axis, give 0 or the cell count at both ends");
  }
  Junction there{normal,
                 contact.face.start[normal] == 0 ? Side::low : Side::high,
                 in_half_cells(contact.face),
                 0,
                 contact.other_tile,
                 contact.axes,
                 contact.signs,
                 contact.shift};
  Junction back = there;
  Box image = contact.face;
  for (int axis = 0; axis < cells.size(); ++axis) {
    const auto other = static_cast<int>(contact.axes[axis]);
    const std::int64_t sign = back.signs[other] = contact.signs[axis];
    std::tie(image.start[other], image.stop[other]) =
        std::minmax({sign * contact.face.start[axis] + contact.shift[axis],
                     sign * contact.face.stop[axis] + contact.shift[axis]});
    there.shift[axis] *= 2;
    back.axes[other] = axis;
    back.shift[other] = -sign * there.shift[axis];
  }
  back.axis = static_cast<int>(contact.axes[normal]);
  back.side = (there.side == Side::high) == (contact.signs[normal] > 0) ? Side::low : Side::high;
  const std::int64_t face = back.side == Side::low ? 0 : other_cells[back.axis];
  there.overlap = back.overlap = std::abs(image.start[back.axis] - face);
  if (normal_of(image, other_cells) < 0 || there.overlap > 1 ||
      there.overlap >= std::min(cells[normal], other_cells[back.axis])) {
    fail(who, ": it leads to the nodes from ", image.start, " to ", image.stop, " of tile ",
         contact.other_tile, ", which are not on the ", back.side == Side::low ? "low" : "high",
         " side of axis ", back.axis, " of its ", other_cells,
         " cells; across the face, the sign is 1 where a high side meets a low one and otherwise -1, and the "
         "shift follows from one pair of nodes");
  }
  image.start[back.axis] = image.stop[back.axis] = face;
  back.patch = in_half_cells(image);
  back.other_tile = contact.tile;
  return {there, back};
}

void add_junction(Tile& tile, const Junction& junction, int number, const std::string& who) {
  for (const Junction& earlier : tile.junctions) {
    if (earlier == junction) return;
    bool meets = earlier.axis == junction.axis && earlier.side == junction.side;
    for (int axis = 0; axis < tile.cells.size(); ++axis) {
      meets &= axis == junction.axis || (earlier.patch.start[axis] < junction.patch.stop[axis] &&
                                         junction.patch.start[axis] < earlier.patch.stop[axis]);
    }
    if (meets) {
      fail(who, ": part of the ", junction.side == Side::low ? "low" : "high", " side of axis ",
           junction.axis, " of tile ", number, " has another contact already; join each part of a face once");
    }
  }
  tile.junctions.push_back(junction);
}

// In cells.
std::int64_t area_of(const Junction& junction) {
  std::int64_t area = 1;
  for (int axis = 0; axis < junction.patch.axes(); ++axis)
    area *= std::max<std::int64_t>(junction.patch.extent(axis) / 2, 1);
  return area;
}

bool only_wraps(const Junction& junction, int tile) {
  bool wraps = junction.other_tile == tile && junction.overlap == 0;
  for (int axis = 0; axis < junction.axes.size(); ++axis)
    wraps &= junction.axes[axis] == axis && junction.signs[axis] == 1 &&
             (axis == junction.axis || junction.shift[axis] == 0);
  return wraps;
}

void find_walls_and_wraps(DomainState& domain) {
  domain.without_walls = domain.all_periodic = PerAxis<bool>::filled(domain.axes(), true);
  domain.most_cells = domain.tiles.front().cells;
  for (int number = 0; Tile & tile : domain.tiles) {
    for (int axis = 0; axis < domain.axes(); ++axis) {
      const std::int64_t both_faces = 2 * checked_product(tile.cells).value_or(0) / tile.cells[axis];
      std::int64_t joined = 0;
      std::int64_t wrapped = 0;
      for (const Junction& junction : tile.junctions) {
        joined += junction.axis == axis ? area_of(junction) : 0;
        wrapped += junction.axis == axis && only_wraps(junction, number) ? area_of(junction) : 0;
      }
      tile.periodic[axis] = wrapped == both_faces;
      domain.without_walls[axis] &= joined == both_faces;
      domain.all_periodic[axis] &=
          tile.periodic[axis] && tile.cells[axis] == domain.tiles.front().cells[axis];
      domain.most_cells[axis] = std::max(domain.most_cells[axis], tile.cells[axis]);
    }
    std::erase_if(tile.junctions, [&](const Junction& junction) { return tile.periodic[junction.axis]; });
    ++number;
  }
}

std::uint64_t hash_of_domain(const DomainState& domain) {
  std::vector<std::int64_t> values;
  const auto add = [&](const auto&... lists) {
    (values.insert(values.end(), lists.begin(), lists.end()), ...);
  };
  for (const Tile& tile : domain.tiles) {
    add(tile.cells, tile.periodic, Index{tile.junctions.size()});
    for (const Junction& each : tile.junctions)
      add(each.patch.start, each.patch.stop, each.axes, each.signs, each.shift, Index{each.other_tile});
  }
  return hash_of_values(values);
}

}  // namespace

void detail::check_tile(const DomainState& domain, int tile, std::string_view call) {
  if (tile < 0 || tile >= std::ssize(domain.tiles))
    fail(call, ": there is no tile ", tile, "; the domain has ", domain.tiles.size(), ", counted from 0");
}

Domain::Domain(const std::vector<Index>& tiles, const std::vector<Contact>& contacts) {
  if (tiles.empty() || tiles.front().empty())
    fail("Domain: there is no tile with a list of cells; give at least one, such as {64, 64}");
  DomainState domain;
  const int axes = tiles.front().size();
  for (const Index& given : tiles) {
    const std::string who = concat("Domain: tile ", domain.tiles.size());
    const Index cells = one_per_axis(given, axes, who, "cells");
    check_cells(cells, who);
    if (std::ranges::max(cells) > std::numeric_limits<std::int32_t>::max() / 2)
      fail(who, " has ", shape_text(cells), " cells; give an axis fewer than 2^30");
    domain.tiles.push_back({cells, PerAxis<bool>::filled(axes, false)});
  }
  for (const Contact& contact : contacts) {
    const std::string who = concat("Domain: contact ", &contact - contacts.data());
    check_tile(domain, contact.tile, who);
    check_tile(domain, contact.other_tile, who);
    const auto [there, back] = junctions_of(spelled_out(contact, axes, who), domain, who);
    add_junction(domain.tiles[static_cast<std::size_t>(contact.tile)], there, contact.tile, who);
    add_junction(domain.tiles[static_cast<std::size_t>(contact.other_tile)], back, contact.other_tile, who);
  }
  find_walls_and_wraps(domain);
  domain.fingerprint = hash_of_domain(domain);
  state_ = std::make_shared<DomainState>(std::move(domain));
}

int Domain::axes() const { return Access::state(*this).axes(); }

int Domain::tiles() const { return static_cast<int>(Access::state(*this).tiles.size()); }

Index Domain::cells(int tile) const {
  check_tile(Access::state(*this), tile, "Domain::cells");
  return state_->tile(tile).cells;
}

}  // namespace haloport
