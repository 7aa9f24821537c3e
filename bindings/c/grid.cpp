#include "generated/specs.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

void write_coords(const Index& found, int axes, std::int64_t* coords) {
  std::ranges::copy(found.empty() ? Index::filled(axes, -1) : found, &GIVEN(coords));
}

GridSpec grid_spec_of(const haloport_grid_spec* spec) {
  const haloport_grid_spec given = c_spec(&GIVEN(spec));
  std::vector<std::span<const std::int64_t>> cuts;
  for (const std::int64_t* const list : per_axis(given.cuts, given.axes)) {
    const std::int64_t ranks = given.ranks[cuts.size()];
    if (list != nullptr && (ranks < 1 || ranks > max_machine_ranks))
      throw BadArgument("an axis has cuts, but its entry of ranks is " + std::to_string(ranks) +
                        "; set that to the number of parts");
    cuts.emplace_back(list, list != nullptr ? static_cast<std::size_t>(ranks) + 1 : 0);
  }
  GridSpec result = cxx_spec(spec);
  result.periodic = unless_zero(result.periodic);  // none: those of a process grid
  result.cuts = cuts;
  return result;
}

}  // namespace

haloport_status haloport_process_grid_coords(const haloport_process_grid* processes, int64_t* coords) {
  return guarded(__func__, [&] { write_coords(GIVEN(processes).coords(), GIVEN(processes).axes(), coords); });
}

haloport_status haloport_process_grid_coords_of(const haloport_process_grid* processes, int rank,
                                                int64_t* coords) {
  return guarded(__func__,
                 [&] { write_coords(GIVEN(processes).coords(rank), GIVEN(processes).axes(), coords); });
}

haloport_status haloport_process_grid_along(const haloport_process_grid* processes, int count,
                                            const int* axes, const haloport_comm** comm) {
  return guarded(__func__, [&] {
    const haloport_comm line{GIVEN(processes).along(elements<const int>(axes, count, "axes"))};
    auto& lent = processes->lent_lines;
    const auto known = std::ranges::find(lent, line);
    GIVEN(comm) = known != lent.end() ? &*known : &lent.emplace_back(line);
  });
}

haloport_status haloport_grid_create(const haloport_comm* comm, const haloport_grid_spec* spec,
                                     haloport_grid** grid) {
  return created(__func__, grid,
                 [&] { return new_handle<haloport_grid>(Grid(GIVEN(comm), grid_spec_of(spec))); });
}

haloport_status haloport_grid_create_on(const haloport_process_grid* processes,
                                        const haloport_grid_spec* spec, haloport_grid** grid) {
  return created(__func__, grid,
                 [&] { return new_handle<haloport_grid>(Grid(GIVEN(processes), grid_spec_of(spec))); });
}

haloport_status haloport_grid_from_owned(const haloport_comm* comm, const haloport_box* owned,
                                         const int* periodic, haloport_grid** grid) {
  return created(__func__, grid, [&] {
    const Box box = cxx_box<Index>(GIVEN(owned));
    return new_handle<haloport_grid>(Grid::from_owned(
        GIVEN(comm), box, periodic != nullptr ? per_axis(periodic, box.axes()) : PerAxis<bool>()));
  });
}

haloport_status haloport_placement_create(const haloport_machine* machine,
                                          const haloport_placement_spec* spec,
                                          haloport_placement** placement) {
  return created(__func__, placement, [&] {
    PlacementSpec options = cxx_spec(&GIVEN(spec));
    options.cells = unless_zero(options.cells);
    return new haloport_placement{Placement(GIVEN(machine), options)};
  });
}
