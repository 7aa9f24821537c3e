#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

HaloSpec halo_spec_of(const haloport_halo_spec* spec, int axes) {
  const haloport_halo_spec given = c_spec(spec);
  const auto layers = [&](const std::int64_t* list) {
    return list != nullptr ? Index(per_axis(list, axes)) : given.layers != -1 ? Index(given.layers) : Index();
  };
  const std::span components =
      elements<const std::int64_t>(given.components, given.component_count, "components");
  if ((given.axes != nullptr && given.axis_count == 0) || (given.components != nullptr && components.empty()))
    throw BadArgument(
        "a list of axes or components has a count of 0; set its count, or leave it null for all");
  HaloSpec result = cxx_spec(spec);
  result.axes = elements<const int>(given.axes, given.axis_count, "axes");
  result.layers = Ghosts::low_high(layers(given.layers_low), layers(given.layers_high));
  result.components = {components.begin(), components.end()};
  return result;
}

void store_rims(std::span<const LocalBox> boxes, int* count, haloport_box* rims) {
  GIVEN(count) = static_cast<int>(boxes.size());
  std::ranges::transform(boxes, &GIVEN(rims), c_box<LocalIndex>);
}

}  // namespace

haloport_status haloport_halo_create(int count, haloport_field* const* fields, const haloport_halo_spec* spec,
                                     haloport_halo** halo) {
  return created(__func__, halo, [&] {
    const std::span list = field_list(count, fields);
    const int axes = list.empty() ? 1 : pointee(list[0], "the first field").axes();
    return new haloport_halo{{Halo(halo_spec_of(spec, axes), list)}};
  });
}

haloport_status haloport_halo_rims(const haloport_halo* halo, int* count, haloport_box* rims) {
  return guarded(__func__, [&] { store_rims(GIVEN(halo).rims(), count, rims); });
}

haloport_status haloport_halo_block_rims(const haloport_halo* halo, int block, int* count,
                                         haloport_box* rims) {
  return guarded(__func__, [&] { store_rims(GIVEN(halo).block_rims(block), count, rims); });
}

haloport_status haloport_halo_peers(const haloport_halo* halo, int capacity, haloport_halo_peer* peers,
                                    int* count) {
  return guarded(__func__, [&] {
    const std::span room = elements<haloport_halo_peer>(peers, capacity, "peers");
    const std::vector<HaloPeer> all = GIVEN(halo).peers();
    GIVEN(count) = static_cast<int>(all.size());
    for (std::size_t i = 0; i < std::min(all.size(), room.size()); ++i) store(all[i], &room[i], "peers");
  });
}

haloport_status haloport_halo_rim_entries(const haloport_halo* halo, int64_t* count,
                                          const int64_t** entries) {
  return guarded(__func__, [&] { lend_list(GIVEN(halo).rim_entries(), count, entries); });
}

haloport_status haloport_halo_interior_entries(const haloport_halo* halo, int64_t* count,
                                               const int64_t** entries) {
  return guarded(__func__, [&] { lend_list(GIVEN(halo).interior_entries(), count, entries); });
}
