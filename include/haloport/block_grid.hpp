/// \file
#pragma once

#include <haloport/comm.hpp>
#include <haloport/domain.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <vector>

namespace haloport {

namespace detail {
struct BlockGridState;
}

/// A box of a tile's cells.
struct Block {
  int tile = 0;
  Box box{};

  friend bool operator==(const Block&, const Block&) = default;
};

/// Options of a `BlockGrid`. Every rank gives the same, and calls both functions for all blocks.
struct BlockGridSpec {
  /// Cells along the first axes of a block. The last block of a row may be shorter. Further axes are not cut.
  Index block{};
  /// Whether a block is kept. By default all are.
  std::function<bool(const Block&)> needed{};
  /// The work of a block that is kept, which the ranks share evenly. By default its cells.
  std::function<double(const Block&)> weight{};
};

/// Blocks of a domain, of which each rank has any number, or none. Copies are cheap.
class HALOPORT_API BlockGrid {
 public:
  /// No grid, until one is assigned.
  BlockGrid() = default;
  /// Cuts the tiles into blocks, and deals those that are needed along a space-filling curve. Collective.
  BlockGrid(const Comm& comm, const Domain& domain, const BlockGridSpec& spec);

  /// From each rank's own blocks, which keep their order. They may leave holes, but must not overlap.
  /// Collective.
  [[nodiscard]] static BlockGrid from_owned(const Comm& comm, const Domain& domain,
                                            const std::vector<Block>& owned);

  /// The ranks.
  [[nodiscard]] const Comm& comm() const;
  /// The tiles and their contacts.
  [[nodiscard]] const Domain& domain() const;
  /// This rank's blocks.
  [[nodiscard]] std::span<const Block> blocks() const;
  /// A rank's blocks.
  [[nodiscard]] std::span<const Block> blocks(int rank) const;
  /// The rank that owns a cell of a tile; `no_rank` if no block has it.
  [[nodiscard]] int owner(int tile, const Index& cell) const;

  /// How many blocks there are, and how evenly the ranks share them. Involves no other rank.
  [[nodiscard]] std::string describe() const;

  /// Whether this stands for a grid.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "BlockGrid";
  std::shared_ptr<const detail::BlockGridState> state_;
};

/// The blocks that each of `ranks` ranks would get in a `BlockGrid`. Involves no other rank.
[[nodiscard]] HALOPORT_API std::vector<std::vector<Block>> deal_blocks(const Domain& domain, int ranks,
                                                                       const BlockGridSpec& spec);

namespace detail {

HALOPORT_API std::function<bool(const Block&)> near_sea_flags(const Domain& domain,
                                                              const std::vector<bool>& sea, std::int64_t rim,
                                                              Order order);

}  // namespace detail

/// A test for `BlockGridSpec::needed`: whether there is sea in a block, or within `rim` cells of it, also
/// across contacts. `sea` has a flag for each cell, in `order` within a tile, and tile after tile. It may
/// leave out the axes after the first two.
template <std::ranges::input_range R>
[[nodiscard]] std::function<bool(const Block&)> near_sea(const Domain& domain, const R& sea, std::int64_t rim,
                                                         Order order = Order::row_major) {
  std::vector<bool> flags;
  std::ranges::transform(sea, std::back_inserter(flags), [](const auto& flag) { return flag != 0; });
  return detail::near_sea_flags(domain, flags, rim, order);
}

}  // namespace haloport
