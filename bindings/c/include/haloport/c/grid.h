/// \file
/// Process grids, and cells divided among them. Every list has an entry for each axis.
#ifndef HALOPORT_C_GRID_H
#define HALOPORT_C_GRID_H

#include <haloport/c/comm.h>
#include <haloport/c/placement.h>

/// Ranks arranged on 1 to 8 axes.
typedef struct haloport_process_grid haloport_process_grid;
/// A box of cells, divided among the ranks of a process grid.
typedef struct haloport_grid haloport_grid;

/// Options of a process grid, as in `haloport::ProcessGridSpec`.
typedef struct haloport_process_grid_spec {
  size_t size;  ///< set by the defaults
  int axes;
  int reorder;                       ///< whether ranks are placed on the machine, which renumbers them
  int64_t ranks[HALOPORT_MAX_AXES];  ///< entries of 0 are chosen
  int periodic[HALOPORT_MAX_AXES];
  haloport_order numbering;
  haloport_traffic traffic;
  int leave_out;  ///< whether some ranks may stay outside, and get null
  int unused;
} haloport_process_grid_spec;

/// The ranks along each axis are chosen, they keep their numbers, and no axis is periodic.
static inline haloport_process_grid_spec haloport_process_grid_spec_defaults(void) {
  const haloport_process_grid_spec spec = {sizeof spec,           0, 0, {0}, {0}, HALOPORT_ROW_MAJOR,
                                           HALOPORT_TRAFFIC_HALO, 0, 0};
  return spec;
}

/// Collective.
HALOPORT_C_API haloport_status haloport_process_grid_create(const haloport_comm* comm,
                                                            const haloport_process_grid_spec* spec,
                                                            haloport_process_grid** processes);
/// The grid in the machine's own shape, in which a rank's coordinates are its place. Collective.
HALOPORT_C_API haloport_status haloport_process_grid_of_machine(const haloport_comm* comm,
                                                                haloport_process_grid** processes);
/// The communicator to which every rank number here refers, for as long as `processes` lives.
HALOPORT_C_API haloport_status haloport_process_grid_comm(const haloport_process_grid* processes,
                                                          const haloport_comm** comm);
/// The number of axes.
HALOPORT_C_API haloport_status haloport_process_grid_axes(const haloport_process_grid* processes, int* axes);
/// Ranks along each axis.
HALOPORT_C_API haloport_status haloport_process_grid_ranks(const haloport_process_grid* processes,
                                                           int64_t* ranks);
/// Which axes wrap round.
HALOPORT_C_API haloport_status haloport_process_grid_periodic(const haloport_process_grid* processes,
                                                              int* periodic);
/// This rank's coordinates; all -1 if it gave haloport_grid_from_owned() an empty box.
HALOPORT_C_API haloport_status haloport_process_grid_coords(const haloport_process_grid* processes,
                                                            int64_t* coords);
/// A rank's coordinates, likewise.
HALOPORT_C_API haloport_status haloport_process_grid_coords_of(const haloport_process_grid* processes,
                                                               int rank, int64_t* coords);
/// The rank at `coords`, wrapped on periodic axes; `HALOPORT_NO_RANK` beyond a wall.
HALOPORT_C_API haloport_status haloport_process_grid_rank_at(const haloport_process_grid* processes,
                                                             const int64_t* coords, int* rank);
/// The rank `step` places from this one along an axis; `HALOPORT_NO_RANK` beyond a wall.
HALOPORT_C_API haloport_status haloport_process_grid_neighbour(const haloport_process_grid* processes,
                                                               int axis, int64_t step, int* rank);
/// The ranks whose coordinates differ from this rank's only on these `count` axes, for as long as `processes`
/// lives. Involves no other rank.
HALOPORT_C_API haloport_status haloport_process_grid_along(const haloport_process_grid* processes, int count,
                                                           const int* axes, const haloport_comm** comm);
/// `out` at coordinate c becomes `in` of c - distance, and stays as it is where that lies beyond a wall.
/// Every rank calls it, and waits only for its two partners.
HALOPORT_C_API haloport_status haloport_process_grid_shift(const haloport_process_grid* processes, int axis,
                                                           int64_t distance, haloport_type type,
                                                           int64_t count, const void* in, void* out);
/// The same where the ranks have different counts: `out_count` is the `in_count` of c - distance. If that is
/// not known, shift it first.
HALOPORT_C_API haloport_status haloport_process_grid_shift_into(const haloport_process_grid* processes,
                                                                int axis, int64_t distance,
                                                                haloport_type type, int64_t in_count,
                                                                const void* in, int64_t out_count, void* out);
/// The grid's shape, this rank's place, and its routes. Valid until this thread asks for the next text.
HALOPORT_C_API haloport_status haloport_process_grid_describe(const haloport_process_grid* processes,
                                                              const char** text);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_process_grid_free(haloport_process_grid* processes);

/// Options of a grid, as in `haloport::GridSpec`.
typedef struct haloport_grid_spec {
  size_t size;  ///< set by the defaults
  int axes;
  int reorder;  ///< whether ranks are placed on the machine, which renumbers them
  int64_t cells[HALOPORT_MAX_AXES];
  int64_t ranks[HALOPORT_MAX_AXES];  ///< entries of 0 are chosen
  int periodic[HALOPORT_MAX_AXES];
  /// For an axis with given `ranks`: every rank's first cell and then the cell count. Null cuts it evenly.
  const int64_t* cuts[HALOPORT_MAX_AXES];
  haloport_order numbering;
  haloport_traffic traffic;
  int divide;     ///< whether chosen entries of `ranks` must divide `cells`
  int leave_out;  ///< whether some ranks may stay outside, and get null
} haloport_grid_spec;

/// The ranks along each axis are chosen, they keep their numbers, and no axis is periodic.
static inline haloport_grid_spec haloport_grid_spec_defaults(void) {
  const haloport_grid_spec spec = {sizeof spec,           0, 0, {0}, {0}, {0}, {NULL}, HALOPORT_ROW_MAJOR,
                                   HALOPORT_TRAFFIC_HALO, 0, 0};
  return spec;
}

/// Collective.
HALOPORT_C_API haloport_status haloport_grid_create(const haloport_comm* comm, const haloport_grid_spec* spec,
                                                    haloport_grid** grid);
/// Keeps the ranks, their order and the periodicity of `processes`. Collective.
HALOPORT_C_API haloport_status haloport_grid_create_on(const haloport_process_grid* processes,
                                                       const haloport_grid_spec* spec, haloport_grid** grid);
/// The grid of a code with its own decomposition, from each rank's global box. `periodic` may be null. Ranks
/// keep their numbers. Collective.
HALOPORT_C_API haloport_status haloport_grid_from_owned(const haloport_comm* comm, const haloport_box* owned,
                                                        const int* periodic, haloport_grid** grid);
/// The ranks and their arrangement, for as long as `grid` lives.
HALOPORT_C_API haloport_status haloport_grid_processes(const haloport_grid* grid,
                                                       const haloport_process_grid** processes);
/// The communicator to which every rank number here refers, for as long as `grid` lives.
HALOPORT_C_API haloport_status haloport_grid_comm(const haloport_grid* grid, const haloport_comm** comm);
/// The number of axes.
HALOPORT_C_API haloport_status haloport_grid_axes(const haloport_grid* grid, int* axes);
/// Cells along each axis.
HALOPORT_C_API haloport_status haloport_grid_cells(const haloport_grid* grid, int64_t* cells);
/// This rank's cells, in global indices.
HALOPORT_C_API haloport_status haloport_grid_owned(const haloport_grid* grid, haloport_box* owned);
/// A rank's cells, in global indices.
HALOPORT_C_API haloport_status haloport_grid_owned_by(const haloport_grid* grid, int rank,
                                                      haloport_box* owned);
/// The rank that owns a cell, wrapped on periodic axes; `HALOPORT_NO_RANK` beyond a wall.
HALOPORT_C_API haloport_status haloport_grid_owner(const haloport_grid* grid, const int64_t* cell, int* rank);
/// Who owns what, and this rank's routes. Valid until this thread asks for the next text.
HALOPORT_C_API haloport_status haloport_grid_describe(const haloport_grid* grid, const char** text);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_grid_free(haloport_grid* grid);

#endif
