// The contacts of a box, of a tripolar grid and of a cubed sphere.
#include "core/checks.hpp"

#include <haloport/domain.hpp>

namespace haloport {

using namespace detail;

namespace {

// All of the high side of an axis, without a turn or a shift.
Contact high_side(const Index& cells, int axis, int tile, int other_tile) {
  Contact contact{tile, {Index::filled(cells.size(), 0), cells}, other_tile};
  contact.face.start[axis] = cells[axis];
  for (int each = 0; each < cells.size(); ++each) contact.axes.push_back(each);
  contact.signs = Index::filled(cells.size(), 1);
  contact.shift = Index::filled(cells.size(), 0);
  return contact;
}

Contact straight_on(const Index& cells, int axis, int tile, int other_tile) {
  Contact contact = high_side(cells, axis, tile, other_tile);
  contact.shift[axis] = -cells[axis];
  return contact;
}

}  // namespace

Domain Domain::box(const Index& cells, const PerAxis<bool>& periodic) {
  const PerAxis<bool> wraps = spell_out(periodic, cells.size(), "Domain::box", "periodic");
  std::vector<Contact> contacts;
  for (int axis = 0; axis < cells.size(); ++axis) {
    if (wraps[axis]) contacts.push_back(straight_on(cells, axis, 0, 0));
  }
  return {{cells}, contacts};
}

Domain Domain::tripolar(const Index& cells, Pivot pivot) {
  if (cells.size() < 2 || cells[0] < 2 || cells[0] % 2 != 0 || cells[1] < 2)
    fail("Domain::tripolar: cells is ", cells,
         "; give an even number along the fold, then at least 2 rows, and then any levels");
  Contact fold = high_side(cells, 1, 0, 0);
  fold.signs[0] = fold.signs[1] = -1;
  fold.shift[0] = cells[0];
  fold.shift[1] = 2 * cells[1] - (pivot == Pivot::f ? 0 : 1);
  std::vector<Contact> contacts{straight_on(cells, 0, 0, 0), fold};
  if (pivot == Pivot::t) {  // the first cell is its own image, and the others turn about the middle one
    contacts.back().face.stop[0] = contacts.back().shift[0] = fold.face.start[0] = 1;
    ++fold.shift[0];
    contacts.push_back(fold);
  }
  return {{cells}, contacts};
}

// Each tile goes straight on into the next across one high side, and turns into the next but one across the
// other.
Domain Domain::cubed_sphere(const Index& cells) {
  if (cells.size() < 2 || cells[0] != cells[1])
    fail("Domain::cubed_sphere: cells is ", cells,
         "; give the cells along a tile's side twice, and then any levels");
  constexpr int tiles = 6;
  std::vector<Contact> contacts;
  for (int tile = 0; tile < tiles; ++tile) {
    const int straight = tile % 2;
    contacts.push_back(straight_on(cells, straight, tile, (tile + 1) % tiles));
    Contact& turn = contacts.emplace_back(straight_on(cells, 1 - straight, tile, (tile + 2) % tiles));
    std::swap(turn.axes[0], turn.axes[1]);
    turn.signs[straight] = -1;
    turn.shift[straight] = cells[0];
  }
  return {std::vector(tiles, cells), contacts};
}

}  // namespace haloport
