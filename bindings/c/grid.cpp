#include "arguments.hpp"

using namespace haloport;
using namespace haloport::bindings;

namespace {

void write_coords(const Index& found, int axes, std::int64_t* coords) {
  std::ranges::copy(found.empty() ? Index::filled(axes, -1) : found, &GIVEN(coords));
}

GridSpec grid_spec_of(const haloport_grid_spec* spec) {
  const auto given = read_spec(&GIVEN(spec), haloport_grid_spec_defaults());
  std::vector<std::span<const std::int64_t>> cuts;
  for (const std::int64_t* const list : per_axis(given.cuts, given.axes)) {
    const std::int64_t ranks = given.ranks[cuts.size()];
    if (list != nullptr && (ranks < 1 || ranks > max_machine_ranks))
      throw BadArgument("an axis has cuts, but its entry of ranks is " + std::to_string(ranks) +
                        "; set that to the number of parts");
    cuts.emplace_back(list, list != nullptr ? static_cast<std::size_t>(ranks) + 1 : 0);
  }
  return {
      .cells = per_axis(given.cells, given.axes),
      .ranks = per_axis(given.ranks, given.axes),
      .periodic = PerAxis<bool>(unless_zero(given.periodic, given.axes)),  // none: those of a process grid
      .cuts = cuts,
      .reorder = given.reorder != 0,
      .numbering = CHOICE(given.numbering, Order::column_major),
      .traffic = CHOICE(given.traffic, Traffic::transpose),
      .divide = given.divide != 0,
      .leave_out = given.leave_out != 0};
}

haloport_grid* new_grid(const Grid& grid) { return grid ? new haloport_grid{grid} : nullptr; }

}  // namespace

haloport_status haloport_process_grid_create(const haloport_comm* comm,
                                             const haloport_process_grid_spec* spec,
                                             haloport_process_grid** processes) {
  return created(__func__, processes, [&] {
    const auto given = read_spec(&GIVEN(spec), haloport_process_grid_spec_defaults());
    const ProcessGrid made(GIVEN(comm), {.ranks = per_axis(given.ranks, given.axes),
                                         .periodic = per_axis(given.periodic, given.axes),
                                         .reorder = given.reorder != 0,
                                         .numbering = CHOICE(given.numbering, Order::column_major),
                                         .traffic = CHOICE(given.traffic, Traffic::transpose),
                                         .leave_out = given.leave_out != 0});
    return made ? new haloport_process_grid{made} : nullptr;
  });
}

haloport_status haloport_process_grid_comm(const haloport_process_grid* processes,
                                           const haloport_comm** comm) {
  return guarded(__func__, [&] { GIVEN(comm) = &GIVEN(processes).lent_comm; });
}

haloport_status haloport_process_grid_axes(const haloport_process_grid* processes, int* axes) {
  return guarded(__func__, [&] { GIVEN(axes) = GIVEN(processes).axes(); });
}

haloport_status haloport_process_grid_ranks(const haloport_process_grid* processes, int64_t* ranks) {
  return guarded(__func__, [&] { std::ranges::copy(GIVEN(processes).ranks(), &GIVEN(ranks)); });
}

haloport_status haloport_process_grid_periodic(const haloport_process_grid* processes, int* periodic) {
  return guarded(__func__, [&] { std::ranges::copy(GIVEN(processes).periodic(), &GIVEN(periodic)); });
}

haloport_status haloport_process_grid_coords(const haloport_process_grid* processes, int64_t* coords) {
  return guarded(__func__, [&] { write_coords(GIVEN(processes).coords(), GIVEN(processes).axes(), coords); });
}

haloport_status haloport_process_grid_coords_of(const haloport_process_grid* processes, int rank,
                                                int64_t* coords) {
  return guarded(__func__,
                 [&] { write_coords(GIVEN(processes).coords(rank), GIVEN(processes).axes(), coords); });
}

haloport_status haloport_process_grid_rank_at(const haloport_process_grid* processes, const int64_t* coords,
                                              int* rank) {
  return guarded(__func__, [&] {
    GIVEN(rank) = GIVEN(processes).rank_at(per_axis(coords, processes->axes(), "coords"));
  });
}

haloport_status haloport_process_grid_neighbour(const haloport_process_grid* processes, int axis,
                                                int64_t step, int* rank) {
  return guarded(__func__, [&] { GIVEN(rank) = GIVEN(processes).neighbour(axis, step); });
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

haloport_status haloport_process_grid_shift(const haloport_process_grid* processes, int axis,
                                            int64_t distance, haloport_type type, int64_t count,
                                            const void* in, void* out) {
  return guarded(__func__, [&] {
    with_type(element_of(type), [&]<class T>(T /*zero*/) {
      GIVEN(processes).shift(axis, distance, elements<const T>(in, count, "in"),
                             elements<T>(out, count, "out"));
    });
  });
}

haloport_status haloport_process_grid_describe(const haloport_process_grid* processes, const char** text) {
  return guarded(__func__, [&] { GIVEN(text) = lend_text(GIVEN(processes).describe()); });
}

void haloport_process_grid_free(haloport_process_grid* processes) { delete processes; }

haloport_status haloport_grid_create(const haloport_comm* comm, const haloport_grid_spec* spec,
                                     haloport_grid** grid) {
  return created(__func__, grid, [&] { return new_grid(Grid(GIVEN(comm), grid_spec_of(spec))); });
}

haloport_status haloport_grid_create_on(const haloport_process_grid* processes,
                                        const haloport_grid_spec* spec, haloport_grid** grid) {
  return created(__func__, grid, [&] { return new_grid(Grid(GIVEN(processes), grid_spec_of(spec))); });
}

haloport_status haloport_grid_from_owned(const haloport_comm* comm, const haloport_box* owned,
                                         const int* periodic, haloport_grid** grid) {
  return created(__func__, grid, [&] {
    const Box box = cxx_box<Index>(GIVEN(owned));
    return new_grid(Grid::from_owned(GIVEN(comm), box,
                                     periodic != nullptr ? per_axis(periodic, box.axes()) : PerAxis<bool>()));
  });
}

haloport_status haloport_grid_processes(const haloport_grid* grid, const haloport_process_grid** processes) {
  return guarded(__func__, [&] { GIVEN(processes) = &GIVEN(grid).lent_processes; });
}

haloport_status haloport_grid_comm(const haloport_grid* grid, const haloport_comm** comm) {
  return guarded(__func__, [&] { GIVEN(comm) = &GIVEN(grid).lent_processes.lent_comm; });
}

haloport_status haloport_grid_cells(const haloport_grid* grid, int64_t* cells) {
  return guarded(__func__, [&] { std::ranges::copy(GIVEN(grid).cells(), &GIVEN(cells)); });
}

haloport_status haloport_grid_owned(const haloport_grid* grid, haloport_box* owned) {
  return guarded(__func__, [&] { GIVEN(owned) = c_box(GIVEN(grid).owned()); });
}

haloport_status haloport_grid_owned_by(const haloport_grid* grid, int rank, haloport_box* owned) {
  return guarded(__func__, [&] { GIVEN(owned) = c_box(GIVEN(grid).owned(rank)); });
}

haloport_status haloport_grid_owner(const haloport_grid* grid, const int64_t* cell, int* rank) {
  return guarded(__func__, [&] { GIVEN(rank) = GIVEN(grid).owner(per_axis(cell, grid->axes(), "cell")); });
}

haloport_status haloport_grid_describe(const haloport_grid* grid, const char** text) {
  return guarded(__func__, [&] { GIVEN(text) = lend_text(GIVEN(grid).describe()); });
}

void haloport_grid_free(haloport_grid* grid) { delete grid; }
