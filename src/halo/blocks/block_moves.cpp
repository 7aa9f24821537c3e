#include "halo/blocks/block_moves.hpp"

#include "core/text.hpp"
#include "field/rules.hpp"
#include "field/staggering.hpp"
#include "grid/blocks/images.hpp"

#include <algorithm>

namespace haloport::detail {

namespace {

using MoveKind = BlockMove::Kind;
using QuantityKind = Quantity::Kind;

// Where one of the target's axes lies in the source: which axis it is there, and its position.
std::pair<int, const Position&> turned(const Image& source, int axes, int target_axis) {
  const auto* const found =
      std::ranges::find(source.at.data(), source.at.data() + axes, target_axis, &Position::axis);
  return {static_cast<int>(found - source.at.data()), *found};
}

// A copy of two boxes at once passes over the ends of short rows only once.
void pair_up(std::vector<BlockMove>& moves, std::size_t first, int axes) {
  constexpr std::size_t most_to_compare = 128;
  for (std::size_t axis = 0; std::cmp_less(axis, axes) && moves.size() - first <= most_to_compare; ++axis) {
    const auto is_twin = [&](const BlockMove& a, const BlockMove& b) {
      const auto rest = [](const BlockMove& m) {
        return std::tuple(m.source_block, m.rank, m.kind, m.source_field, m.components, m.source_component,
                          m.factor);
      };
      if (a.kind != MoveKind::copy || rest(a) != rest(b)) return false;
      auto shifted = b.axes;
      shifted[axis].start = a.axes[axis].start;
      shifted[axis].source_start = a.axes[axis].source_start;
      return shifted == a.axes && a.axes[axis].gap == 0;
    };
    for (auto one = moves.begin() + static_cast<std::ptrdiff_t>(first); one != moves.end(); ++one) {
      const auto other =
          std::find_if(one + 1, moves.end(), [&](const BlockMove& b) { return is_twin(*one, b); });
      if (other == moves.end()) continue;
      one->axes[axis].gap = other->axes[axis].start - one->axes[axis].start;
      one->axes[axis].source_gap = other->axes[axis].source_start - one->axes[axis].source_start;
      moves.erase(other);
    }
  }
}

// Follows the points of one field to their sources.
class MoveFinder {
 public:
  MoveFinder(BlockFields fields, std::size_t number, const HaloSpec& spec, const std::string& call)
      : fields_(fields),
        number_(number),
        field_(fields[number]->layout.spec),
        spec_(spec),
        call_(call),
        grid_(Access::state(fields[number]->blocks.grid)),
        axes_(fields[number]->layout.axes()),
        finder_(Access::state(grid_.domain), field_.owned_face) {}

  void add_moves_of(std::size_t block, std::vector<BlockMove>& moves) {
    const std::size_t first = moves.size();
    block_ = block;
    const Block& own = grid_.index.blocks()[grid_.first_of(grid_.comm.rank()) + block];
    own_ = image_in(own.tile, own.box.start, field_.staggered);
    const LocalBox frame = frame_of(own, field_.staggered);
    const auto follow = [&](const LocalBox& box) { finder_.split(box, [&] { follow_part(moves); }); };
    LocalBox all = frame;
    for (int axis = 0; axis < axes_; ++axis) {
      all.start[axis] -= width(axis, Side::low);
      all.stop[axis] += width(axis, Side::high);
      LocalBox low = frame;
      LocalBox high = frame;
      low.stop[axis] = std::exchange(low.start[axis], all.start[axis]);
      high.start[axis] = std::exchange(high.stop[axis], all.stop[axis]);
      if (spec_.stencil == Stencil::star) follow(low), follow(high);
    }
    follow(spec_.stencil == Stencil::star ? frame : all);
    pair_up(moves, first, axes_);
  }

 private:
  [[nodiscard]] std::int64_t width(int axis, Side side) const {
    const bool low = side == Side::low;
    const Index& layers = low ? spec_.layers.low : spec_.layers.high;
    const std::int64_t stored = (low ? field_.ghosts.low : field_.ghosts.high)[axis];
    return spec_.sides == (low ? Sides::high : Sides::low) ? 0
           : layers.empty()                                ? stored
                                                           : std::min(stored, layers[axis]);
  }

  [[nodiscard]] BlockMove move_into_part(MoveKind kind) const {
    BlockMove move{.rank = grid_.comm.rank(),
                   .field = static_cast<std::int32_t>(number_),
                   .block = static_cast<std::int32_t>(block_),
                   .kind = kind};
    std::ranges::copy(fields_[number_]->blocks.shapes[block_]->layout.nesting, move.nesting.begin());
    for (int axis = 0; axis < axes_; ++axis) {
      move.axes[static_cast<std::size_t>(axis)] = {static_cast<std::int32_t>(finder_.part().extent(axis)),
                                                   static_cast<std::int32_t>(finder_.part().start[axis])};
    }
    return move;
  }

  // Adds the move for each chosen component, joined into runs. `source_of` gives a component's source and
  // factor.
  template <class SourceOf>
  void add_components(BlockMove move, std::vector<BlockMove>& moves, bool all_alike,
                      const SourceOf& source_of) const {
    const std::size_t first = moves.size();
    const bool whole = all_alike && spec_.components.empty();
    const std::int64_t count = whole                      ? 1
                               : spec_.components.empty() ? field_.components
                                                          : std::ssize(spec_.components);
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t component =
          spec_.components.empty() ? i : spec_.components[static_cast<std::size_t>(i)];
      move.components = {component, whole ? field_.components : component + 1};
      std::tie(move.source_component, move.factor) = source_of(component);
      BlockMove* const last = moves.size() > first ? &moves.back() : nullptr;
      if (last != nullptr && last->components.stop == component && last->factor == move.factor &&
          last->source_component + last->components.length() == move.source_component) {
        ++last->components.stop;
      } else {
        moves.push_back(move);
      }
    }
  }

  void add_fill(BlockMove move, std::vector<BlockMove>& moves) const {
    add_components(move, moves, true, [](std::int64_t component) { return std::pair(component, 1.0); });
  }

  // A wall takes the rule of the side on which the block itself sees it. Returns whether the point is back
  // inside.
  bool apply_walls(Image& point, std::vector<BlockMove>& moves) {
    std::optional<BlockMove> constant;
    for (int axis = 0; axis < axes_; ++axis) {
      const int beyond = finder_.outside(point, axis);
      if (beyond == 0) continue;
      Position& position = point.at[static_cast<std::size_t>(axis)];
      const Side side = beyond * position.sign < 0 ? Side::low : Side::high;
      const Wall& wall = wall_of(field_, position.axis, side);
      const std::int64_t face = beyond < 0 ? 0 : 2 * Access::state(grid_.domain).tile(point.tile).cells[axis];
      if (wall.kind == Wall::Kind::none) return false;
      if (wall.kind == Wall::Kind::edge) {
        position = {position.offset % 2 == 0 ? face : face - beyond, position.axis, 0, position.sign};
      } else if (wall.kind == Wall::Kind::mirror) {
        position.offset = 2 * (wall.about == Wall::About::face ? face : face - beyond) - position.offset;
        position.step = static_cast<std::int8_t>(-position.step);
        mirrors_.push_back(&wall);
      } else if (!constant || constant->wall_axis < position.axis) {
        constant = BlockMove{.wall_axis = position.axis, .wall_side = static_cast<std::int8_t>(side)};
      }
    }
    if (!constant) return true;
    BlockMove move = move_into_part(MoveKind::constant);
    std::tie(move.wall_axis, move.wall_side) = std::pair(constant->wall_axis, constant->wall_side);
    add_fill(move, moves);
    return false;
  }

  void follow_part(std::vector<BlockMove>& moves) {
    Image point = own_;
    mirrors_.clear();
    PointFinder::Arrival arrival{};
    while ((arrival = finder_.enter(point)) == PointFinder::Arrival::beyond_wall) {
      // Mirrors about the centre of a single cell would face each other for ever.
      if (!apply_walls(point, moves) || mirrors_.size() > 4 * max_axes) return;
    }
    if (arrival == PointFinder::Arrival::nowhere) return;
    std::span<const StoredPoint> sources = finder_.holders(grid_.index, point);
    if (sources.empty()) return field_.missing ? add_fill(move_into_part(MoveKind::missing), moves) : void();

    const auto on_seam =
        static_cast<std::size_t>(std::ranges::count(sources, false, &StoredPoint::beyond_seam));
    const auto given = std::ranges::find(sources.first(on_seam), true, &StoredPoint::is_given);
    if (spec_.seam == Seam::average && on_seam > 1) {
      for (const StoredPoint& term : sources.first(on_seam))
        add_move(&term == sources.data() ? MoveKind::first_term : MoveKind::later_term, term,
                 1.0 / static_cast<double>(on_seam), moves);
    } else {
      add_move(MoveKind::copy,
               spec_.seam == Seam::leave && given != sources.first(on_seam).end() ? *given : sources.front(),
               1, moves);
    }
  }

  void add_move(MoveKind kind, const StoredPoint& source, double share, std::vector<BlockMove>& moves) const {
    const bool in_place = source.block == grid_.first_of(grid_.comm.rank()) + block_ && source.image == own_;
    if (in_place && kind == MoveKind::copy) return;
    BlockMove move = move_into_part(kind);
    move.in_place = in_place;
    move.rank = grid_.rank_of(source.block);
    move.source_block = static_cast<std::int32_t>(source.block - grid_.first_of(move.rank));
    move.source_field = static_cast<std::int32_t>(source_field(source.image));
    for (int axis = 0; axis < axes_; ++axis) {
      const auto [source_axis, position] = turned(source.image, axes_, axis);
      BlockMove::Axis& along = move.axes[static_cast<std::size_t>(axis)];
      along.source_start = static_cast<std::int32_t>(
          (finder_.first(position) >> 1) - grid_.index.blocks()[source.block].box.start[source_axis]);
      along.source_axis = static_cast<std::uint8_t>(source_axis);
      along.source_step = position.step;
    }
    const bool whole_vector = field_.quantity.kind == QuantityKind::whole_vector;
    add_components(move, moves, !whole_vector && mirrors_.empty(), [&](std::int64_t component) {
      double factor = share;
      for (const Wall* mirror : mirrors_) factor *= sign_of(*mirror, component);
      if (field_.quantity.kind == QuantityKind::vector)
        factor *= turned(source.image, axes_, field_.quantity.axis).second.sign;
      if (whole_vector && component < axes_) {
        const auto [source_axis, position] = turned(source.image, axes_, static_cast<int>(component));
        factor *= position.sign;
        component = source_axis;
      }
      check_can_take(component, factor);
      return std::pair(component, factor);
    });
  }

  void check_can_take(std::int64_t source_component, double factor) const {
    const ElementType& element = fields_[number_]->element;
    if (source_component >= field_.components)
      fail(call_, ": field ", number_, " is a whole vector, and lacks the component along axis ",
           source_component, " that a contact turns it into; give it more components");
    const bool is_real =
        element.kind == ElementType::Kind::real || element.kind == ElementType::Kind::complex;
    if (factor == 1 || is_real || (factor == -1 && element.kind == ElementType::Kind::signed_integer)) return;
    fail(call_, ": field ", number_, " holds ", element, ", which cannot be ",
         factor == -1 ? "negated across a contact; use signed" : "averaged on a seam; use floating-point",
         " numbers");
  }

  // The k-th field along one axis goes with the k-th of its kind along another.
  [[nodiscard]] std::size_t source_field(const Image& source) const {
    Quantity wanted = field_.quantity;
    if (wanted.kind == QuantityKind::vector || wanted.kind == QuantityKind::length)
      wanted.axis = turned(source, axes_, wanted.axis).first;
    const auto quantity_of = [](const auto& field) { return field->layout.spec.quantity; };
    std::size_t partner = number_;
    if (wanted != field_.quantity) {
      auto earlier = std::ranges::count(fields_.first(number_), field_.quantity, quantity_of);
      for (partner = 0;
           partner < fields_.size() && (quantity_of(fields_[partner]) != wanted || earlier-- > 0);)
        ++partner;
    }
    if (partner == fields_.size()) {
      fail(call_, ": field ", number_, " is ", quantity_text({.quantity = field_.quantity}),
           ", which a contact turns into ", quantity_text({.quantity = wanted}),
           "; give that partner in the same plan");
    }
    const FieldSpec& other = fields_[partner]->layout.spec;
    bool fits = other.components == field_.components &&
                fields_[partner]->element == fields_[number_]->element &&
                (other.owned_face == field_.owned_face || !is_staggered(other));
    for (int axis = 0; axis < axes_; ++axis)
      fits &= other.staggered[turned(source, axes_, axis).first] == field_.staggered[axis];
    if (fits) return partner;
    fail(call_, ": field ", number_, " has values at ", staggering_text(field_),
         ", and a contact turns its axes; ",
         partner == number_
             ? "make it a vector or a length along an axis, and give its partner in the same plan"
             : concat("give its partner, field ", partner,
                      ", the turned faces, and the same element and components"));
  }

  BlockFields fields_;
  std::size_t number_;
  const FieldSpec& field_;
  const HaloSpec& spec_;
  const std::string& call_;
  const BlockGridState& grid_;
  int axes_;
  PointFinder finder_;
  std::size_t block_ = 0;
  Image own_;                         // of the block
  std::vector<const Wall*> mirrors_;  // that the current part has met
};

}  // namespace

std::vector<BlockMove> find_moves(BlockFields fields, const HaloSpec& spec, const std::string& call) {
  std::vector<BlockMove> moves;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    MoveFinder finder(fields, field, spec, call);
    for (std::size_t block = 0; block < array_count(*fields[field]); ++block)
      finder.add_moves_of(block, moves);
  }
  return moves;
}

}  // namespace haloport::detail
