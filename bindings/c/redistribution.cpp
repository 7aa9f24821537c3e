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
  for (const haloport_resize resize : given.resize) result.resize.push_back(CHOICE(resize, Resize::middle));
  while (!result.resize.empty() && result.resize.back() == Resize::none) result.resize.pop_back();
  return result;
}

template <class List>
List listed(int count, haloport_array* const* arrays, const char* name) {
  return array_list<List>(elements<haloport_array* const>(arrays, count, name));
}

haloport_redistribution* with_layouts(Redistribution plan, const haloport_array* from,
                                      const haloport_array* to) {
  return with_arrays(from, to, [&](const auto& source, const auto& target) {
    return new haloport_redistribution{{std::move(plan)}, {source, target}};
  });
}

// A plan's layout on the caller's storage.
template <class Layout>
struct OnStorage : Layout {
  OnStorage(const Layout& layout, const void* given) : Layout(layout), storage(const_cast<void*>(given)) {
    if constexpr (std::same_as<Layout, FieldBase>) {
      if (layout && layout.block_grid())
        throw BadArgument("the plan is for fields on blocks; give fields, and no bare arrays");
    }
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
    const auto make = [&](const auto& source, const auto& target) {
      return Redistribution(source, target, redistribution_spec_of(spec));
    };
    return with_layouts(with_arrays(from, to, make), from, to);
  });
}

haloport_status haloport_redistribution_create_many(int count, haloport_array* const* from,
                                                    haloport_array* const* to,
                                                    const haloport_redistribution_spec* spec,
                                                    haloport_redistribution** plan) {
  return created(__func__, plan, [&] {
    Redistribution made(listed<detail::Sources>(count, from, "from"),
                        listed<detail::Sources>(count, to, "to"), redistribution_spec_of(spec));
    return with_layouts(std::move(made), from[0], to[0]);
  });
}

haloport_status haloport_redistribution_reversed(const haloport_redistribution* plan,
                                                 haloport_redistribution** back) {
  return created(__func__, back, [&] {
    const auto& [from, to] = GIVEN(plan).layouts;
    return new haloport_redistribution{{plan->reversed()}, {to, from}};
  });
}

haloport_status haloport_redistribution_run(haloport_redistribution* plan, const haloport_array* from,
                                            haloport_array* to) {
  return guarded(__func__, [&] {
    Redistribution& given = GIVEN(plan);
    with_arrays(from, to, [&](const auto& source, const auto& target) { given.run(source, target); });
  });
}

haloport_status haloport_redistribution_run_many(haloport_redistribution* plan, int count,
                                                 haloport_array* const* from, haloport_array* const* to) {
  return guarded(__func__, [&] {
    GIVEN(plan).run(listed<detail::Sources>(count, from, "from"), listed<detail::Targets>(count, to, "to"));
  });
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
  return guarded(__func__, [&] {
    haloport_redistribution& given = GIVEN(plan);
    with_arrays(from, to,
                [&](const auto& source, const auto& target) { given.pending = given.start(source, target); });
  });
}

haloport_status haloport_redistribution_start_many(haloport_redistribution* plan, int count,
                                                   haloport_array* const* from, haloport_array* const* to) {
  return guarded(__func__, [&] {
    GIVEN(plan).pending = GIVEN(plan).start(listed<detail::Sources>(count, from, "from"),
                                            listed<detail::Targets>(count, to, "to"));
  });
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
