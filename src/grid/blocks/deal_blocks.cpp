// Cutting tiles into blocks, and dealing them along Hilbert's curve.
#include "core/checks.hpp"
#include "core/divided_up.hpp"

#include <haloport/block_grid.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace haloport {

using namespace detail;

namespace {

constexpr std::int64_t most_blocks = std::int64_t{1} << 24;

// A place on the curve. Its bits are dealt round the entries, from the highest bit of the first on.
using CurvePlace = std::array<std::uint32_t, max_axes>;

// From the coarsest level down, the finer levels are turned into the frame of their quadrant. That leaves a
// Gray code.
CurvePlace place_on_curve(CurvePlace at, std::size_t axes, std::uint32_t side) {
  for (std::uint32_t level = side / 2; level > 1; level /= 2) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      const bool reflects = (at[axis] & level) != 0;
      const std::uint32_t changed = (level - 1) & (reflects ? ~0U : at[0] ^ at[axis]);
      at[0] ^= changed;
      if (!reflects) at[axis] ^= changed;
    }
  }
  CurvePlace place{};
  std::uint32_t parity = 0;
  for (std::uint32_t level = side / 2; level > 0; level /= 2) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      parity ^= (at[axis] & level) != 0 ? 1U : 0U;
      place[axis] |= parity * level;
    }
  }
  return place;
}

bool comes_first(const CurvePlace& a, const CurvePlace& b) {
  std::size_t deciding = 0;
  for (std::size_t axis = 1; axis < a.size(); ++axis) {
    if (std::bit_width(a[axis] ^ b[axis]) > std::bit_width(a[deciding] ^ b[deciding])) deciding = axis;
  }
  return a[deciding] < b[deciding];
}

Index block_extents(const Index& given, const Index& cells) {
  if (given.bare() || given.size() > cells.size() || (!given.empty() && std::ranges::min(given) < 1)) {
    fail("BlockGrid: block is ", given, ", and the domain has ", counted(cells.size(), "axis", "axes"),
         "; give a list of 1 or more cells for each of the first axes, such as {32, 32}");
  }
  Index extents = cells;
  for (int axis = 0; axis < given.size(); ++axis) extents[axis] = std::min(given[axis], cells[axis]);
  return extents;
}

void add_blocks_of_tile(std::vector<Block>& blocks, int tile, const Index& cells, const Index& given) {
  const Index extents = block_extents(given, cells);
  Box places{Index::filled(cells.size(), 0), {}};
  for (int axis = 0; axis < cells.size(); ++axis)
    places.stop.push_back(divided_up(cells[axis], extents[axis]));
  if (places.volume() > most_blocks - std::ssize(blocks))
    fail("BlockGrid: there would be more than 2^24 blocks; make them larger");
  const std::uint32_t side = std::bit_ceil(static_cast<std::uint32_t>(std::ranges::max(places.stop)));
  std::vector<std::pair<CurvePlace, Box>> along_curve;
  for (const Index& place : places) {
    CurvePlace at{};
    std::size_t cut_axes = 0;
    Box box;
    for (int axis = 0; axis < cells.size(); ++axis) {
      if (places.stop[axis] > 1) at[cut_axes++] = static_cast<std::uint32_t>(place[axis]);
      box.start.push_back(place[axis] * extents[axis]);
      box.stop.push_back(std::min(box.start[axis] + extents[axis], cells[axis]));
    }
    along_curve.emplace_back(place_on_curve(at, cut_axes, side), box);
  }
  std::ranges::sort(along_curve, comes_first,
                    [](const auto& entry) -> const CurvePlace& { return entry.first; });
  for (const auto& entry : along_curve) blocks.push_back({tile, entry.second});
}

}  // namespace

// A block goes to the rank whose share of the total weight has the block's middle.
std::vector<std::vector<Block>> deal_blocks(const Domain& domain, int ranks, const BlockGridSpec& spec) {
  if (ranks < 1) fail("deal_blocks: there are ", ranks, " ranks; give 1 or more");
  std::vector<Block> blocks;
  for (int tile = 0; tile < domain.tiles(); ++tile)
    add_blocks_of_tile(blocks, tile, domain.cells(tile), spec.block);
  if (spec.needed) std::erase_if(blocks, [&](const Block& block) { return !spec.needed(block); });
  if (blocks.empty())
    fail("BlockGrid: no block is needed, as with a mask that has no sea; keep at least one");

  std::vector<double> ends{0};
  for (const Block& block : blocks) {
    const double weight = spec.weight ? spec.weight(block) : static_cast<double>(block.box.volume());
    ends.push_back(ends.back() + weight);
    if (weight < 0 || !std::isfinite(ends.back()))
      fail("BlockGrid: the weight of ", block.box, " in tile ", block.tile, " is ", number_text(weight),
           "; give finite numbers from 0 up");
  }
  if (ends.back() == 0) fail("BlockGrid: all weights are 0; give some block work");
  std::vector<std::vector<Block>> dealt(static_cast<std::size_t>(ranks));
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto rank = static_cast<std::size_t>(std::midpoint(ends[i], ends[i + 1]) / ends.back() * ranks);
    dealt[std::min(rank, dealt.size() - 1)].push_back(blocks[i]);
  }
  return dealt;
}

}  // namespace haloport
