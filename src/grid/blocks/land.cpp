// Which blocks a land mask lets go.
#include "core/checks.hpp"
#include "grid/blocks/images.hpp"

#include <algorithm>
#include <utility>

namespace haloport::detail {

namespace {

class SeaMask {
 public:
  SeaMask(const Domain& domain, const std::vector<bool>& sea, Order order)
      : domain_(domain), order_(order), tiles_(whole_tiles(domain)), axes_(domain.axes()) {
    const std::int64_t all_cells = firsts_for(axes_).back();
    while (axes_ > std::min(domain.axes(), 2) && firsts_for(axes_).back() != std::ssize(sea)) --axes_;
    firsts_ = firsts_for(axes_);
    if (std::ssize(sea) != firsts_.back())
      fail("near_sea: the mask has ", counted(std::ssize(sea), "flag"), " for ", counted(all_cells, "cell"),
           "; give one for each cell or each column of levels, without ghosts");
    for (std::size_t place = 0; place < sea.size(); ++place) {
      if (sea[place] != (coasts_.size() % 2 == 1)) coasts_.push_back(static_cast<std::int64_t>(place));
    }
  }

  [[nodiscard]] bool has_sea_near(const Block& block, std::int64_t rim) const {
    LocalBox around{LocalIndex::filled(block.box.axes(), -rim), LocalIndex(block.box.extents())};
    for (std::int64_t& stop : around.stop) stop += rim;
    PointFinder finder(Access::state(domain_), Side::low);
    bool found = false;
    finder.split(around, [&] {
      Image cell = image_in(block.tile, block.box.start, false);
      if (found || finder.enter(cell) != PointFinder::Arrival::inside) return;
      for (const StoredPoint& twin : finder.holders(tiles_, cell)) found |= has_sea(finder, twin.image);
    });
    return found;
  }

 private:
  static std::vector<Block> whole_tiles(const Domain& domain) {
    std::vector<Block> tiles;
    tiles.reserve(static_cast<std::size_t>(domain.tiles()));
    for (int tile = 0; tile < domain.tiles(); ++tile)
      tiles.push_back({tile, {Index::filled(domain.axes(), 0), domain.cells(tile)}});
    return tiles;
  }

  // Where each tile's flags begin, and then their count.
  [[nodiscard]] std::vector<std::int64_t> firsts_for(int axes) const {
    std::vector<std::int64_t> firsts{0};
    for (const Block& tile : tiles_.blocks())
      firsts.push_back(firsts.back() + Box{0, first_axes(tile.box.stop, axes)}.volume());
    return firsts;
  }

  static Index first_axes(const Index& cells, int axes) {
    return std::span(cells).first(static_cast<std::size_t>(axes));
  }

  [[nodiscard]] bool has_sea(const BoxSplitter& splitter, const Image& image) const {
    const Index cells = first_axes(domain_.cells(image.tile), axes_);
    Box box;
    for (const Position& along : std::span(image.at).first(static_cast<std::size_t>(cells.size()))) {
      box.start.push_back(std::min(splitter.first(along), splitter.last(along)) / 2);
      box.stop.push_back(std::max(splitter.first(along), splitter.last(along)) / 2 + 1);
    }
    // One search answers for a whole row, so a wide rim costs no more than its number of rows.
    const int fastest = order_ == Order::row_major ? cells.size() - 1 : 0;
    const std::int64_t length = std::exchange(box.stop[fastest], box.start[fastest] + 1) - box.start[fastest];
    return std::any_of(box.begin(), box.end(), [&](const Index& cell) {
      std::int64_t place = 0;
      for (int step = 0; step < cells.size(); ++step) {
        const int axis = order_ == Order::row_major ? step : cells.size() - 1 - step;
        place = place * cells[axis] + cell[axis];
      }
      place += firsts_[static_cast<std::size_t>(image.tile)];
      const auto next = std::ranges::upper_bound(coasts_, place);
      return (next - coasts_.begin()) % 2 == 1 || (next != coasts_.end() && *next < place + length);
    });
  }

  Domain domain_;
  std::vector<std::int64_t> coasts_;  // the places in the mask where sea begins and ends, in turn
  Order order_;
  BlockIndex tiles_;
  int axes_;  // of the mask
  std::vector<std::int64_t> firsts_;
};

}  // namespace

std::function<bool(const Block&)> near_sea_flags(const Domain& domain, const std::vector<bool>& sea,
                                                 std::int64_t rim, Order order) {
  constexpr std::int64_t widest_rim = 1000;
  if (rim < 0 || rim > widest_rim) fail("near_sea: the rim is ", rim, " cells wide; give 0 to ", widest_rim);
  return [mask = std::make_shared<SeaMask>(domain, sea, order), rim](const Block& block) {
    return mask->has_sea_near(block, rim);
  };
}

}  // namespace haloport::detail
