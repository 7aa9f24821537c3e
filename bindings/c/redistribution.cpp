#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

RedistributionSpec redistribution_spec_of(const haloport_redistribution_spec* spec) {
  const haloport_redistribution_spec given = c_spec(spec);
  if (given.axes != nullptr && given.axis_count == 0)
    throw BadArgument("the list of axes has a count of 0; set axis_count, or leave the list null");
  RedistributionSpec result = cxx_spec(spec);
  result.axes = elements<const int>(given.axes, given.axis_count, "axes");
  if (given.comm != nullptr) result.comm = *given.comm;
  return result;
}

PendingMove start_move(haloport_redistribution& plan, const haloport_array* from, const haloport_array* to) {
  return with_arrays(from, to,
                     [&](const auto& source, const auto& target) { return plan.start(source, target); });
}

// A plan's layout on the caller's storage.
template <class Layout>
struct OnStorage : Layout {
  OnStorage(const Layout& layout, const void* given) : Layout(layout), storage(const_cast<void*>(given)) {
    if (layout) this->check_storage(given, static_cast<std::size_t>(layout.size()));
  }
  [[nodiscard]] void* data() const { return storage; }

  void* storage;
};

// Only the root's `whole` counts, and the library tells every rank if that is too short.
void move_whole_array(const haloport_array* array, haloport_type type, std::int64_t count, const void* whole,
                      int root, haloport_order order, bool gathering) {
  const detail::PlainArray plain{whole, whole != nullptr && count > 0 ? static_cast<std::size_t>(count) : 0,
                                 element_of(type), root, CHOICE(order, Order::column_major)};
  with_array(&GIVEN(array), [&](const auto& given) {
    detail::move_whole(detail::array_ref(given, given.data()), plain, gathering);
  });
}

}  // namespace

haloport_array* haloport_field_array(haloport_field* field) { return field; }

haloport_array* haloport_matrix_array(haloport_matrix* matrix) { return matrix; }

haloport_status haloport_redistribution_create(const haloport_array* from, const haloport_array* to,
                                               const haloport_redistribution_spec* spec,
                                               haloport_redistribution** plan) {
  return created(__func__, plan, [&] {
    return with_arrays(from, to, [&](const auto& source, const auto& target) {
      return new haloport_redistribution{{Redistribution(source, target, redistribution_spec_of(spec))},
                                         {source, target}};
    });
  });
}

haloport_status haloport_redistribution_run(haloport_redistribution* plan, const haloport_array* from,
                                            haloport_array* to) {
  return guarded(__func__, [&] { start_move(GIVEN(plan), from, to).finish(); });
}

haloport_status haloport_redistribution_run_on(haloport_redistribution* plan, const void* from, void* to) {
  return guarded(__func__, [&] {
    std::visit([&](const auto& source,
                   const auto& target) { plan->run(OnStorage(source, from), OnStorage(target, to)); },
               GIVEN(plan).layouts[0], GIVEN(plan).layouts[1]);
  });
}

haloport_status haloport_redistribution_start(haloport_redistribution* plan, const haloport_array* from,
                                              haloport_array* to) {
  return guarded(__func__, [&] { GIVEN(plan).pending = start_move(GIVEN(plan), from, to); });
}

haloport_status haloport_redistribute(const haloport_array* from, haloport_array* to,
                                      const haloport_redistribution_spec* spec) {
  return guarded(__func__, [&] {
    with_arrays(from, to, [&](const auto& source, const auto& target) {
      redistribute(source, target, redistribution_spec_of(spec));
    });
  });
}

haloport_status haloport_gather(const haloport_array* from, haloport_type type, int64_t count, void* whole,
                                int root, haloport_order order) {
  return guarded(__func__, [&] { move_whole_array(from, type, count, whole, root, order, true); });
}

haloport_status haloport_scatter(haloport_type type, int64_t count, const void* whole, haloport_array* to,
                                 int root, haloport_order order) {
  return guarded(__func__, [&] { move_whole_array(to, type, count, whole, root, order, false); });
}
