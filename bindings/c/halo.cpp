#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

std::span<haloport_field* const> field_list(int count, haloport_field* const* fields) {
  if (count < 0 || (count > 0 && fields == nullptr)) checked_count(count, fields, 1, "fields");
  return {fields, static_cast<std::size_t>(count)};
}

HaloSpec halo_spec_of(const haloport_halo_spec* spec, int axes) {
  const auto given = read_spec(spec, haloport_halo_spec_defaults());
  const auto layers = [&](const std::int64_t* list) {
    return list != nullptr ? Index(per_axis(list, axes)) : given.layers != -1 ? Index(given.layers) : Index();
  };
  const std::span components =
      elements<const std::int64_t>(given.components, given.component_count, "components");
  if ((given.axes != nullptr && given.axis_count == 0) || (given.components != nullptr && components.empty()))
    throw BadArgument(
        "a list of axes or components has a count of 0; set its count, or leave it null for all");
  return {.stencil = CHOICE(given.stencil, Stencil::star),
          .name = given.name != nullptr ? given.name : "",
          .axes = elements<const int>(given.axes, given.axis_count, "axes"),
          .sides = CHOICE(given.sides, Sides::high),
          .layers = Ghosts::low_high(layers(given.layers_low), layers(given.layers_high)),
          .components = {components.begin(), components.end()},
          .parity = CHOICE(given.parity, Parity::odd),
          .corners = CHOICE(given.corners, Corners::axis_by_axis)};
}

void keep(haloport_halo& halo, PendingExchange pending) {
  halo.pending = std::move(pending);
  halo.has_started = true;
}

}  // namespace

haloport_status haloport_halo_create(int count, haloport_field* const* fields, const haloport_halo_spec* spec,
                                     haloport_halo** halo) {
  return created(__func__, halo, [&] {
    const std::span list = field_list(count, fields);
    const int axes = list.empty() ? 1 : pointee(list[0], "the first field").axes();
    return new haloport_halo{Halo(halo_spec_of(spec, axes), list)};
  });
}

void haloport_halo_free(haloport_halo* halo) { delete halo; }

haloport_status haloport_halo_exchange(haloport_halo* halo, int count, haloport_field* const* fields) {
  return guarded(__func__, [&] { GIVEN(halo).exchange(field_list(count, fields)); });
}

haloport_status haloport_halo_accumulate(haloport_halo* halo, haloport_reduction how, int count,
                                         haloport_field* const* fields) {
  return guarded(__func__,
                 [&] { GIVEN(halo).accumulate(CHOICE(how, Reduction::max), field_list(count, fields)); });
}

haloport_status haloport_halo_start(haloport_halo* halo, int count, haloport_field* const* fields) {
  return guarded(__func__, [&] { keep(GIVEN(halo), GIVEN(halo).start(field_list(count, fields))); });
}

haloport_status haloport_halo_start_accumulate(haloport_halo* halo, haloport_reduction how, int count,
                                               haloport_field* const* fields) {
  return guarded(__func__, [&] {
    keep(GIVEN(halo), GIVEN(halo).start_accumulate(CHOICE(how, Reduction::max), field_list(count, fields)));
  });
}

haloport_status haloport_halo_test(haloport_halo* halo, int* done) {
  return guarded(__func__, [&] { GIVEN(done) = GIVEN(halo).pending.test(); });
}

haloport_status haloport_halo_finish(haloport_halo* halo) {
  return guarded(__func__, [&] { GIVEN(halo).pending.finish(); });
}

haloport_status haloport_halo_cancel(haloport_halo* halo) {
  return guarded(__func__, [&] { GIVEN(halo).pending.cancel(); });
}

haloport_status haloport_halo_interior(const haloport_halo* halo, haloport_box* interior) {
  return guarded(__func__, [&] {
    GIVEN(interior) = c_box(GIVEN(halo).has_started ? halo->pending.interior() : halo->interior());
  });
}

haloport_status haloport_halo_rims(const haloport_halo* halo, int* count, haloport_box* rims) {
  return guarded(__func__, [&] {
    const std::span boxes = GIVEN(halo).has_started ? halo->pending.rims() : halo->rims();
    GIVEN(count) = static_cast<int>(boxes.size());
    std::ranges::transform(boxes, &GIVEN(rims), c_box<LocalIndex>);
  });
}

haloport_status haloport_halo_describe(const haloport_halo* halo, const char** text) {
  return guarded(__func__, [&] { GIVEN(text) = lend_text(GIVEN(halo).describe()); });
}
