#include "comm/agreement.hpp"
#include "comm/comm_state.hpp"
#include "core/checks.hpp"
#include "core/reducer.hpp"
#include "field/field_shape.hpp"
#include "field/staggering.hpp"
#include "grid/grid_state.hpp"
#include "grid/indexed/index_map_state.hpp"
#include "pack/transfer.hpp"

#include <haloport/field_sums.hpp>

#include <cstring>

namespace haloport::detail {

namespace {

// The loops over both fields in elements, the fastest in `a` first. Those of `b` are the target's.
std::vector<Loop> loops_over(const Index& extents, const Layout& a, const Layout& b) {
  Transfer both;
  for (const int axis : std::span(a.nesting).first(static_cast<std::size_t>(a.axes()) + 1))
    both.loops.push_back(
        {axis < a.axes() ? extents[axis] : a.spec.components, a.stride(axis), b.stride(axis)});
  std::vector<Loop> loops = merged_loops(both);
  if (loops.size() > 1 && loops.front().count == 1) loops.erase(loops.begin());
  return loops;
}

// Offsets count elements from the starts of two arrays.
struct OffsetLine {
  std::int64_t count = 0;
  std::int64_t a = 0;
  std::int64_t a_stride = 0;
  std::int64_t b = 0;
  std::int64_t b_stride = 0;
};
using VisitOffsets = FunctionRef<void(const OffsetLine&)>;

void visit_lines(std::span<const Loop> loops, std::int64_t a, std::int64_t b, VisitOffsets visit) {
  const Loop& outer = loops.back();
  if (loops.size() == 1) return visit({outer.count, a, outer.from, b, outer.to});
  for (std::int64_t i = 0; i < outer.count; ++i)
    visit_lines(loops.first(loops.size() - 1), a + i * outer.from, b + i * outer.to, visit);
}

void visit_box(const LocalBox& box, const Layout& a, const Layout& b, VisitOffsets visit) {
  if (!box.empty())
    visit_lines(loops_over(box.extents(), a, b), a.offset_of(box.start), b.offset_of(box.start), visit);
}

// Turns offsets in two fields of one array each into addresses on the host.
void with_host_lines(const FieldBase& a, const void* a_data, const FieldBase& b, const void* b_data,
                     const std::function<void(const Line&)>& visit, FunctionRef<void(VisitOffsets)> use) {
  const HostStorage first(a, a_data);
  const std::optional second = &a == &b ? std::nullopt : std::optional<HostStorage>(std::in_place, b, b_data);
  const auto size = static_cast<std::int64_t>(a.element().size);
  use([&](const OffsetLine& line) {
    visit({line.count, first.as<std::byte>() + line.a * size, line.a_stride,
           (second ? *second : first).as<std::byte>() + line.b * size, line.b_stride});
  });
}

// A shared map has many short runs, so this does without `loops_over`, which allocates.
void visit_entries(std::span<const Interval> runs, const Layout& a, const Layout& b, VisitOffsets visit) {
  const std::int64_t components = a.spec.components;
  const auto is_dense = [&](const Layout& layout) {
    return layout.stride(0) == components && layout.stride(1) == 1;
  };
  const bool dense = is_dense(a) && is_dense(b);
  for (std::int64_t component = 0; component < (dense ? 1 : components); ++component) {
    for (const Interval& run : runs) {
      const std::int64_t in_a = run.start * a.stride(0) + component * a.stride(1);
      const std::int64_t in_b = run.start * b.stride(0) + component * b.stride(1);
      visit(dense ? OffsetLine{run.length() * components, in_a, 1, in_b, 1}
                  : OffsetLine{run.length(), in_a, a.stride(0), in_b, b.stride(0)});
    }
  }
}

template <Reduction How, class T>
T extreme_element(const FieldBase& field, const void* data) {
  using Limits = std::numeric_limits<T>;
  constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  constexpr T bottom = Limits::has_infinity ? static_cast<T>(-Limits::infinity()) : Limits::lowest();
  T best = How == Reduction::min ? top : bottom;
  for_each_line(field, data, field, data, [&](const Line& line) {
    T found = best;
    for (std::int64_t i = 0; i < line.count; ++i)
      found = combined<How>(found, static_cast<const T*>(line.a)[i * line.a_stride]);
    best = found;
  });
  return How == Reduction::min ? field.comm().min(best) : field.comm().max(best);
}

// All ranks of `line` have the same `kept` points, even a rank that owns nothing.
template <class T>
void sum_lines(const FieldShape& shape, const T* data, const Comm& line, const Box& kept,
               const Index& all_kept, const Index& summed, std::span<T> results) {
  constexpr std::size_t most_at_once = 256;
  const Layout& layout = shape.layout;
  const std::vector<Loop> loops = loops_over(summed, layout, layout);
  std::vector<ExactSum<T>> sums;
  std::vector<std::size_t> places;
  for (std::int64_t left = kept.volume(); const Index& point : kept) {
    std::int64_t first = layout.origin;
    std::int64_t place = 0;
    for (int axis = 0; axis < kept.axes(); ++axis) {
      first += (point[axis] - kept.start[axis]) * layout.stride(axis);
      place = place * all_kept[axis] + point[axis];
    }
    places.push_back(static_cast<std::size_t>(place));
    ExactSum<T>& sum = sums.emplace_back();
    if (!shape.local.empty())
      visit_lines(loops, first, first,
                  [&](const OffsetLine& run) { sum.add(run.count, data + run.a, run.a_stride); });
    if (--left > 0 && sums.size() < most_at_once) continue;
    const std::vector<T> totals = line.exact_sum(sums);
    for (std::size_t i = 0; i < totals.size() && line.rank() == 0; ++i) results[places[i]] = totals[i];
    sums.clear();
    places.clear();
  }
}

template <class T>
void sum_along_as(const FieldBase& field, const void* data, const Index& axes,
                  const std::function<void*(std::size_t)>& make_room) {
  const FieldShape& shape = Access::state(field);
  const ProcessGrid& processes = field.grid().processes();
  const Comm& line = processes.along(axes);
  const Index here = processes.coords();
  Box kept;
  Index all_kept;
  Index summed;
  for (int axis = 0; axis < field.axes(); ++axis) {
    const bool sums = axes.bare() ? axes[0] == axis : std::ranges::count(axes, axis) > 0;
    const Interval own = sums || here.empty() ? Interval{0, 1} : shape.points->along(axis).owned(here[axis]);
    kept.start.push_back(own.start);
    kept.stop.push_back(own.stop);
    all_kept.push_back(sums ? 1 : shape.points->cells()[axis]);
    summed.push_back(sums ? shape.local.extent(axis) : 1);
  }
  const auto count = static_cast<std::size_t>(Box{Index::filled(field.axes(), 0), all_kept}.volume());
  const std::span results(static_cast<T*>(make_room(count)), count);
  std::ranges::fill(results, T{});
  if (line) sum_lines(shape, HostStorage(field, data).as<const T>(), line, kept, all_kept, summed, results);
  // Only one rank has each result. Adding the others' zeros as integers is exact in any floating-point mode.
  field.comm().sum(std::span(reinterpret_cast<std::uint32_t*>(results.data()),
                             results.size_bytes() / sizeof(std::uint32_t)));
}

}  // namespace

void sum_along(const FieldBase& field, const void* data, const Index& axes,
               const std::function<void*(std::size_t)>& results) {
  Index sorted = axes.bare() ? Index{axes[0]} : axes;
  std::ranges::sort(sorted);
  Agreement agreement(group_of(field.comm()), "exact_sum");
  agreement.attempt([&] {
    if (!Access::state(field).grid)
      fail("exact_sum: the field is not on a Grid, so it has no axes to sum over; give none");
    for (const std::int64_t axis : sorted) check_axis(axis, field.axes(), "exact_sum");
  });
  agreement.same("the axes are", to_string(sorted), "give every rank the same");
  agreement.settle();
  const ElementType element = field.element();
  if (element == element_type<float>) return sum_along_as<float>(field, data, axes, results);
  if (element == element_type<double>) return sum_along_as<double>(field, data, axes, results);
  if (element == element_type<std::complex<float>>)
    return sum_along_as<std::complex<float>>(field, data, axes, results);
  sum_along_as<std::complex<double>>(field, data, axes, results);
}

void for_each_line(const FieldBase& a, const void* a_data, const FieldBase& b, const void* b_data,
                   const std::function<void(const Line&)>& visit) {
  if (Access::state(a).domain_fingerprint() != Access::state(b).domain_fingerprint() ||
      a.components() != b.components() || !staggered_alike(a.spec(), b.spec())) {
    const auto text = [](const FieldBase& field) {
      return concat(counted(field.components(), "component"), " at ", staggering_text(field.spec()), " on ",
                    Access::state(field).domain_text());
    };
    fail("dot: one field has ", text(a), ", and the other ", text(b),
         "; give fields of one grid with as many components and the same staggering");
  }
  const auto layout = [](const FieldBase& field) -> const Layout& { return Access::state(field).layout; };
  if (!a.block_grid()) {
    return with_host_lines(a, a_data, b, b_data, visit, [&](VisitOffsets each) {
      a.index_map() ? visit_entries(Access::state(a.index_map()).owned, layout(a), layout(b), each)
                    : visit_box(a.local(), layout(a), layout(b), each);
    });
  }
  for (std::span<const BlockPart> parts = Access::state(a).blocks.owned; !parts.empty();) {
    const std::size_t block = parts.front().block;
    const AnyField& x = static_cast<const AnyField*>(a_data)[block];
    const AnyField& y = static_cast<const AnyField*>(b_data)[block];
    with_host_lines(x, x.data(), y, y.data(), visit, [&](VisitOffsets each) {
      for (; !parts.empty() && parts.front().block == block; parts = parts.subspan(1))
        visit_box(parts.front().points, layout(x), layout(y), each);
    });
  }
}

void find_extreme(const FieldBase& field, const void* data, Reduction how, void* result) {
  with_real_type(field.element(), [&]<class T>(T best) {
    best = how == Reduction::min ? extreme_element<Reduction::min, T>(field, data)
                                 : extreme_element<Reduction::max, T>(field, data);
    std::memcpy(result, &best, sizeof best);
  });
}

}  // namespace haloport::detail
