#include "redistribution/between_blocks.hpp"

#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "field/block_points.hpp"
#include "grid/blocks/block_index.hpp"

namespace haloport::detail {

namespace {

// A box of a field's whole array that lies in one of a rank's arrays. It is one cell thick along the tiles.
struct HeldBox {
  Box box;
  Nesting nesting{};  // of its storage, without the tiles
  int rank = 0;
};

// The same, on its own rank.
struct OwnBox {
  const Layout* layout;
  std::size_t array;
  Index corner;  // the index in the whole array of the layout's local index 0
};

// A field or none, with the boxes of all ranks.
class BoxedField {
 public:
  BoxedField(const Comm& comm, const NumberedArray& given, bool tiled)
      : field_(given.own ? given.own->field : nullptr), tiled_(tiled ? 1 : 0), rank_(comm.rank()) {
    std::vector<HeldBox> held;
    if (field_ != nullptr) field_->grid ? list_grid(held, given.array) : list_blocks(held, given.array);
    Gathered<HeldBox> gathered = comm.all_gather(held);
    first_own_ = static_cast<std::size_t>(gathered.offsets[static_cast<std::size_t>(rank_)]);
    all_ = std::move(gathered.values);
    std::vector<Block> boxes;
    boxes.reserve(all_.size());
    for (const HeldBox& each : all_) boxes.push_back({0, each.box});
    index_.emplace(std::move(boxes));
  }

  // Both ends list the overlaps by the source's box, and then by the target's.
  friend void add_overlaps(const BoxedField& from, const BoxedField& to, ListedMoves& moves) {
    for (const bool sending : {true, false}) {
      const BoxedField& own = sending ? from : to;
      std::vector<std::pair<std::size_t, std::size_t>> pairs;
      for (std::size_t mine = own.first_own_; mine < own.first_own_ + own.own_.size(); ++mine) {
        (sending ? to : from).index_->find(0, own.all_[mine].box, [&](std::size_t theirs) {
          pairs.emplace_back(sending ? mine : theirs, sending ? theirs : mine);
          return false;
        });
      }
      std::ranges::sort(pairs);
      for (const auto& [source, target] : pairs) {
        const int rank = (sending ? to.all_[target] : from.all_[source]).rank;
        Box both = from.all_[source].box;
        for (int axis = 0; axis < both.axes(); ++axis) {
          both.start[axis] = std::max(both.start[axis], to.all_[target].box.start[axis]);
          both.stop[axis] = std::min(both.stop[axis], to.all_[target].box.stop[axis]);
        }
        PeerTransfers& peer = moves.transfers.try_emplace(rank, PeerTransfers{.rank = rank}).first->second;
        (sending ? peer.sends : peer.receives)
            .push_back(own.transfer_of(sending ? source : target, both, to.all_[target].nesting));
      }
    }
    if (to.field_ != nullptr && to.field_->layout.spec.missing) to.add_missing(from, moves.fills);
  }

 private:
  void add(std::vector<HeldBox>& held, const Layout& layout, std::size_t array, const Index& corner,
           const Box& box, int skipped_axes) {
    HeldBox& entry = held.emplace_back(HeldBox{box, {}, rank_});
    for (std::size_t next = 0;
         const int axis : std::span(layout.nesting).first(static_cast<std::size_t>(layout.axes()) + 1)) {
      if (axis >= skipped_axes) entry.nesting[next++] = axis - skipped_axes;
    }
    own_.push_back({&layout, array, corner});
  }

  void list_grid(std::vector<HeldBox>& held, std::size_t array) {
    const Box all = field_->grid.to_global(field_->local);
    for (std::int64_t tile = all.start[0];
         !all.empty() && tile < (tiled_ != 0 ? all.stop[0] : all.start[0] + 1); ++tile) {
      Box box = all;
      if (tiled_ != 0) box.stop[0] = (box.start[0] = tile) + 1;
      add(held, field_->layout, array, field_->grid.owned().start, box, tiled_);
    }
  }

  void list_blocks(std::vector<HeldBox>& held, std::size_t first_array) {
    const BlockGrid& grid = field_->blocks.grid;
    for (const auto& [number, points] :
         block_points(Access::state(grid), field_->layout.spec, SeamPoints::on_each_side)) {
      const Block& block = grid.blocks()[number];
      Index corner = tiled_ != 0 ? Index{block.tile} : Index{};
      Box box = tiled_ != 0 ? Box{corner, {block.tile + 1}} : Box{};
      for (int axis = 0; axis < points.axes(); ++axis) {
        // The one face that a periodic axis does not have twice may be stored at its other end.
        const Tile& tile = Access::state(grid.domain()).tile(block.tile);
        const bool wraps = tile.periodic[axis] && field_->layout.spec.staggered[axis];
        const bool owns_low = field_->layout.spec.owned_face == Side::low;
        const std::int64_t first = block.box.start[axis] + points.start[axis];
        const std::int64_t wrap =
            wraps && first == (owns_low ? tile.cells[axis] : 0) ? (owns_low ? -1 : 1) * tile.cells[axis] : 0;
        corner.push_back(block.box.start[axis] + wrap);
        box.start.push_back(first + wrap);
        box.stop.push_back(first + wrap + points.extent(axis));
      }
      add(held, field_->blocks.shapes[number]->layout, first_array + number, corner, box, 0);
    }
  }

  // Both of its ends are the part `box` of this rank's box `number`.
  [[nodiscard]] Transfer transfer_of(std::size_t number, const Box& box, const Nesting& order) const {
    const auto& [layout, array, corner] = own_[number - first_own_];
    const auto size = static_cast<std::int64_t>(field_->element.size);
    const int axes = box.axes() - tiled_;
    const int in_layout = layout->axes() - axes;  // 1 for a grid with an axis of tiles
    LocalIndex first;
    for (int axis = tiled_ - in_layout; axis < box.axes(); ++axis)
      first.push_back(box.start[axis] - corner[axis]);
    const std::int64_t offset = layout->offset_of(first) * size;
    Transfer transfer{array, array, size, offset, offset};
    for (const int axis : std::span(order).first(static_cast<std::size_t>(axes) + 1)) {
      const std::int64_t stride = layout->stride(axis + in_layout) * size;
      transfer.loops.push_back(
          {axis < axes ? box.extent(axis + tiled_) : layout->spec.components, stride, stride});
    }
    return transfer;
  }

  void add_missing(const BoxedField& from, std::vector<ConstantFill>& fills) const {
    const std::vector<std::byte> cell = missing_cell(*field_, "Redistribution");
    BoxSplitter splitter;
    for (std::size_t mine = first_own_; mine < first_own_ + own_.size(); ++mine) {
      const Box& box = all_[mine].box;
      splitter.split({LocalIndex(box.start), LocalIndex(box.stop)}, [&] {
        if (from.index_->at(splitter, image_in(0, Index::filled(box.axes(), 0), false))) return;
        Transfer transfer = transfer_of(mine, {Index(splitter.part().start), Index(splitter.part().stop)},
                                        all_[mine].nesting);
        transfer.from = 0;
        for (Loop& loop : transfer.loops) loop.from = 0;
        fills.push_back({std::move(transfer), cell});
      });
    }
  }

  const FieldShape* field_;
  int tiled_;
  int rank_;
  std::vector<OwnBox> own_;
  std::vector<HeldBox> all_;
  std::size_t first_own_ = 0;
  std::optional<BlockIndex> index_;
};

const FieldShape* field_of(const NumberedArray& array) { return array.own ? array.own->field : nullptr; }

std::string whole_text(const FieldShape& field) {
  return concat(whole_box(field), " with ", counted(field.layout.spec.components, "component"), " of ",
                field.element);
}

// Ranks may lack either field, so all compare theirs with that of `first`. Returns whether there are several
// tiles.
bool agree_on_whole(Agreement& agreement, const NumberedArray& from, const NumberedArray& to,
                    const FieldShape* on_blocks, int first) {
  const std::string wanted = agreement.broadcast(on_blocks != nullptr ? whole_text(*on_blocks) : "", first);
  const bool tiled =
      agreement.first_rank_with(on_blocks != nullptr && on_blocks->blocks.grid.domain().tiles() > 1) <
      agreement.group().size();
  agreement.attempt([&] {
    for (const NumberedArray* array : {&from, &to}) {
      const FieldShape* const field = field_of(*array);
      if (!array->own) continue;
      if (field == nullptr || field->map)
        fail(agreement.call(), ": a field on blocks goes only with one on blocks or on a Grid");
      if (whole_text(*field) == wanted && (field->grid || (field->blocks.grid.domain().tiles() > 1) == tiled))
        continue;
      fail(agreement.call(), ": the ", array == &from ? "source" : "target", " is ", whole_text(*field),
           ", but the field on blocks of rank ", first, " is ", wanted,
           "; give fields of one shape and element type, where a Grid has a first axis for several tiles");
    }
  });
  agreement.settle();
  return tiled;
}

// Each of the field's ranks has to give it, and the same one.
void check_complete(Agreement& agreement, const NumberedArray& array, std::string_view role) {
  const FieldShape* const field = field_of(array);
  const int first = agreement.first_rank_with(field != nullptr);
  if (first == agreement.group().size())
    fail(agreement.call(), ": no rank has the ", role, "; give it on all of its ranks");
  const std::string wanted = agreement.broadcast(field != nullptr ? field->domain_text() : "", first);
  std::uint64_t givers = field != nullptr && field->domain_text() == wanted ? 1 : 0;
  agreement.group().all_reduce_words({&givers, 1}, Reduction::sum, [&] { return agreement.waiting(); });
  agreement.attempt([&] {
    if (field == nullptr || (field->domain_text() == wanted && std::cmp_equal(givers, field->comm().size())))
      return;
    fail(agreement.call(), ": the ", role, " lives on ", field->domain_text(),
         ", but not all of those ranks gave it; give the same one on all, and set comm to a communicator "
         "that has them");
  });
  agreement.settle();
}

}  // namespace

bool add_between_blocks(const Comm& comm, const NumberedArray& from, const NumberedArray& to,
                        const std::string& call, ListedMoves& forwards, ListedMoves* backwards) {
  const auto is_on_blocks = [](const FieldShape* field) { return field != nullptr && field->blocks.grid; };
  const FieldShape* const on_blocks = is_on_blocks(field_of(from)) ? field_of(from)
                                      : is_on_blocks(field_of(to)) ? field_of(to)
                                                                   : nullptr;
  Agreement agreement(group_of(comm), call);
  const int first = agreement.first_rank_with(on_blocks != nullptr);
  if (first == comm.size()) return false;
  const bool tiled = agree_on_whole(agreement, from, to, on_blocks, first);
  check_complete(agreement, from, "source");
  check_complete(agreement, to, "target");
  const BoxedField source(comm, from, tiled);
  const BoxedField target(comm, to, tiled);
  agreement.attempt([&] {
    add_overlaps(source, target, forwards);
    if (backwards != nullptr) add_overlaps(target, source, *backwards);
  });
  agreement.settle();
  return true;
}

}  // namespace haloport::detail
