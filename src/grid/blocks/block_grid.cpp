#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "core/hash.hpp"
#include "grid/blocks/block_grid_state.hpp"

#include <numeric>

namespace haloport {

using namespace detail;

namespace {

void agree_on_domain(Agreement& agreement, const Domain& domain) {
  agreement.same("the domain is",
                 concat(counted(domain.tiles(), "tile"), " from ", shape_text(domain.cells()),
                        " cells on, with the checksum ", Access::state(domain).fingerprint % 1000000007),
                 "give every rank the same Domain");
}

// For each block its tile, its start and its stop.
std::vector<std::int64_t> words_of(std::span<const Block> blocks) {
  std::vector<std::int64_t> words;
  for (const auto& [tile, box] : blocks) {
    words.push_back(tile);
    for (const Index* corner : {&box.start, &box.stop})
      words.insert(words.end(), corner->begin(), corner->end());
  }
  return words;
}

std::shared_ptr<BlockGridState> state_of(const Comm& comm, const Domain& domain, std::vector<Block> all,
                                         std::vector<std::size_t> firsts) {
  const std::uint64_t hash =
      hash_of_values(std::array{hash_of_values(words_of(all)), hash_of_values(firsts),
                                Access::state(domain).fingerprint, Access::state(comm).fingerprint});
  return std::make_shared<BlockGridState>(
      BlockGridState{comm, domain, BlockIndex(std::move(all)), std::move(firsts), hash});
}

std::string block_text(const BlockGridState& grid, std::size_t number) {
  const int rank = grid.rank_of(number);
  return concat("block ", number - grid.first_of(rank), " of rank ", rank, ", ",
                grid.index.blocks()[number].box);
}

void check_block(const Block& block, const DomainState& domain, const std::string& who) {
  check_tile(domain, block.tile, who);
  const Index& cells = domain.tile(block.tile).cells;
  bool fits = block.box.start.size() == cells.size() && block.box.axes() == cells.size();
  for (int axis = 0; fits && axis < cells.size(); ++axis)
    fits = block.box.start[axis] >= 0 && block.box.start[axis] < block.box.stop[axis] &&
           block.box.stop[axis] <= cells[axis];
  if (!fits) {
    fail(who, " is ", block.box, ", but its tile has ", shape_text(cells),
         " cells; give one or more of those, counted from 0, and give stop as one past the last cell");
  }
}

void check_no_overlap(const BlockGridState& grid, const std::string& call) {
  for (std::size_t own = grid.first_of(grid.comm.rank()); own < grid.first_of(grid.comm.rank() + 1); ++own) {
    const Block& block = grid.index.blocks()[own];
    grid.index.find(block.tile, block.box, [&](std::size_t other) {
      if (other == own) return false;
      fail(call, ": ", block_text(grid, own), ", and ", block_text(grid, other), ", overlap in tile ",
           block.tile, "; give each cell to one block, without ghosts");
    });
  }
}

}  // namespace

std::string detail::block_grid_text(const BlockGrid& grid) {
  const BlockGridState& state = Access::state(grid);
  return concat(counted(std::ssize(state.index.blocks()), "block"), " on ",
                counted(state.comm.size(), "rank"), ", checksum ", state.fingerprint % 1000000007);
}

BlockGrid::BlockGrid(const Comm& comm, const Domain& domain, const BlockGridSpec& spec) {
  Agreement agreement(group_of(comm), "BlockGrid");
  agreement.attempt([&] {
    agree_on_domain(agreement, domain);
    agreement.same("block is", spec.block, "give every rank the same BlockGridSpec");
    std::vector<Block> all;
    std::vector<std::size_t> firsts{0};
    for (const std::vector<Block>& dealt : deal_blocks(domain, comm.size(), spec)) {
      all.insert(all.end(), dealt.begin(), dealt.end());
      firsts.push_back(all.size());
    }
    state_ = state_of(comm, domain, std::move(all), std::move(firsts));
    agreement.same("needed and weight give", block_grid_text(*this),
                   "make them give every rank the same answers");
  });
  agreement.settle();
}

BlockGrid BlockGrid::from_owned(const Comm& comm, const Domain& domain, const std::vector<Block>& owned) {
  Agreement agreement(group_of(comm), "BlockGrid::from_owned");
  agreement.attempt([&] {
    agree_on_domain(agreement, domain);
    for (const Block& block : owned)
      check_block(block, Access::state(domain), concat(agreement.call(), ": block ", &block - owned.data()));
  });
  agreement.settle();

  const Gathered<std::int64_t> words = comm.all_gather(words_of(owned));
  BlockGrid grid;
  agreement.attempt_for_others([&] {
    if (words.values.empty()) fail(agreement.call(), ": no rank has a block; give some rank one");
    const auto axes = static_cast<std::size_t>(domain.axes());
    std::vector<Block> all;
    for (std::span rest(words.values); !rest.empty(); rest = rest.subspan(1 + 2 * axes))
      all.push_back({static_cast<int>(rest[0]), {rest.subspan(1, axes), rest.subspan(1 + axes, axes)}});
    std::vector<std::size_t> firsts;
    firsts.reserve(words.offsets.size());
    for (const std::int64_t offset : words.offsets)
      firsts.push_back(static_cast<std::size_t>(offset) / (1 + 2 * axes));
    grid.state_ = state_of(comm, domain, std::move(all), std::move(firsts));
    check_no_overlap(*grid.state_, agreement.call());
  });
  agreement.settle();
  return grid;
}

const Comm& BlockGrid::comm() const { return Access::state(*this).comm; }

const Domain& BlockGrid::domain() const { return Access::state(*this).domain; }

std::span<const Block> BlockGrid::blocks() const { return blocks(comm().rank()); }

std::span<const Block> BlockGrid::blocks(int rank) const {
  check_rank(rank, comm().size(), "BlockGrid::blocks");
  return state_->index.blocks().first(state_->first_of(rank + 1)).subspan(state_->first_of(rank));
}

int BlockGrid::owner(int tile, const Index& cell) const {
  check_tile(Access::state(domain()), tile, "BlockGrid::owner");
  Box one{one_per_axis(cell, domain().axes(), "BlockGrid::owner", "the cell"), {}};
  for (const std::int64_t index : one.start) one.stop.push_back(std::min(index, INT64_MAX - 1) + 1);
  int rank = no_rank;
  state_->index.find(tile, one,
                     [&](std::size_t block) { return (rank = state_->rank_of(block)) != no_rank; });
  return rank;
}

std::string BlockGrid::describe() const {
  const auto cells_of = [](std::span<const Block> blocks) {
    return std::transform_reduce(blocks.begin(), blocks.end(), std::int64_t{0}, std::plus(),
                                 [](const Block& block) { return block.box.volume(); });
  };
  std::int64_t most = 0;
  std::int64_t all = 0;
  for (int rank = 0; rank < comm().size(); ++rank) most = std::max(most, cells_of(blocks(rank)));
  for (int tile = 0; tile < domain().tiles(); ++tile)
    all += checked_product(domain().cells(tile)).value_or(0);
  return concat(counted(std::ssize(state_->index.blocks()), "block"), " on ", counted(comm().size(), "rank"),
                ", with ", cells_of(state_->index.blocks()), " of the ", all, " cells of ",
                counted(domain().tiles(), "tile"), "\n  a rank has at most ", counted(most, "cell"),
                "; rank ", comm().rank(), " has ", cells_of(blocks()), " in ",
                counted(std::ssize(blocks()), "block"), "\n");
}

}  // namespace haloport
