/// \file
/// Halo exchange.
#ifndef HALOPORT_C_HALO_H
#define HALOPORT_C_HALO_H

#include <haloport/c/field.h>

/// A plan for filling the ghosts of one or more fields. It serves any fields that are laid out the same.
typedef struct haloport_halo haloport_halo;

/// Which ghosts an exchange fills.
typedef int haloport_stencil;
/// Faces, edges and corners, or faces only.
enum { HALOPORT_STENCIL_BOX, HALOPORT_STENCIL_STAR };

/// On which sides of each axis.
typedef int haloport_sides;
/// The values of a `haloport_sides`.
enum { HALOPORT_SIDES_BOTH, HALOPORT_SIDES_LOW, HALOPORT_SIDES_HIGH };

/// A colour of the checkerboard.
typedef int haloport_parity;
/// By the sum of a cell's global indices.
enum { HALOPORT_PARITY_BOTH, HALOPORT_PARITY_EVEN, HALOPORT_PARITY_ODD };

/// How edges and corners reach their ranks.
typedef int haloport_corners;
/// As in `haloport::Corners`.
enum { HALOPORT_CORNERS_AUTOMATIC, HALOPORT_CORNERS_DIRECT, HALOPORT_CORNERS_AXIS_BY_AXIS };

/// What an exchange does with the points that are stored on both sides of a contact.
typedef int haloport_seam;
/// They get their owner's value or their mean, or each keeps its own.
enum { HALOPORT_SEAM_COPY, HALOPORT_SEAM_AVERAGE, HALOPORT_SEAM_LEAVE };

/// Options of a halo, as in `haloport::HaloSpec`. A null list chooses everything.
typedef struct haloport_halo_spec {
  size_t size;       ///< set by the defaults
  const char* name;  ///< what messages call the plan
  haloport_stencil stencil;
  haloport_sides sides;
  haloport_parity parity;
  haloport_corners corners;
  int axis_count;
  int component_count;
  const int* axes;             ///< the `axis_count` axes whose ghosts are filled
  const int64_t* components;   ///< the `component_count` components that travel
  const int64_t* layers_low;   ///< for each axis, the most ghost layers to fill on the low side
  const int64_t* layers_high;  ///< and on the high side
  int64_t layers;              ///< the same for every side that has no list; -1 for all that are stored
  haloport_seam seam;
  int unused;
} haloport_halo_spec;

/// A box stencil, and everything travels.
static inline haloport_halo_spec haloport_halo_spec_defaults(void) {
  const haloport_halo_spec spec = {sizeof spec,
                                   NULL,
                                   HALOPORT_STENCIL_BOX,
                                   HALOPORT_SIDES_BOTH,
                                   HALOPORT_PARITY_BOTH,
                                   HALOPORT_CORNERS_AUTOMATIC,
                                   0,
                                   0,
                                   NULL,
                                   NULL,
                                   NULL,
                                   NULL,
                                   -1,
                                   HALOPORT_SEAM_COPY,
                                   0};
  return spec;
}

/// What one exchange sends to another rank, and receives from it.
typedef struct haloport_halo_peer {
  int rank;
  haloport_route route;
  int64_t bytes_sent;
  int64_t bytes_received;
} haloport_halo_peer;

/// A plan for `count` fields of one grid or index map, which travel together. `spec` may be null. Collective.
HALOPORT_C_API haloport_status haloport_halo_create(int count, haloport_field* const* fields,
                                                    const haloport_halo_spec* spec, haloport_halo** halo);
/// Cancels what is in flight, and leaves its fields alone from then on.
HALOPORT_C_API void haloport_halo_free(haloport_halo* halo);

/// Fills the ghosts. Every rank of the grid calls it, and waits only for its neighbours.
HALOPORT_C_API haloport_status haloport_halo_exchange(haloport_halo* halo, int count,
                                                      haloport_field* const* fields);
/// The transpose of an exchange: combines every ghost with the cell that it stands for.
HALOPORT_C_API haloport_status haloport_halo_accumulate(haloport_halo* halo, haloport_reduction how,
                                                        int count, haloport_field* const* fields);
/// For a shared index map: gives every entry the sum, min or max of all entries with its id, with the same
/// bits on every rank.
HALOPORT_C_API haloport_status haloport_halo_combine(haloport_halo* halo, haloport_reduction how, int count,
                                                     haloport_field* const* fields);

/// Sends and returns. Owned cells may be written at once, except with AXIS_BY_AXIS or a wall's callback that
/// reads them. The data must exist until it is finished.
HALOPORT_C_API haloport_status haloport_halo_start(haloport_halo* halo, int count,
                                                   haloport_field* const* fields);
/// The same for an accumulation. Until it is finished, leave the rims alone, and with AXIS_BY_AXIS or `axes`
/// the ghosts too.
HALOPORT_C_API haloport_status haloport_halo_start_accumulate(haloport_halo* halo, haloport_reduction how,
                                                              int count, haloport_field* const* fields);
/// The same for a combination. Until it is finished, leave the rim entries alone. The others are read only
/// then.
HALOPORT_C_API haloport_status haloport_halo_start_combine(haloport_halo* halo, haloport_reduction how,
                                                           int count, haloport_field* const* fields);
/// Takes what has arrived, without waiting, and tells whether that was all.
HALOPORT_C_API haloport_status haloport_halo_test(haloport_halo* halo, int* done);
/// Waits until all has arrived. Does nothing if it has.
HALOPORT_C_API haloport_status haloport_halo_finish(haloport_halo* halo);
/// Gives up what has not arrived, without waiting, and leaves the fields alone from then on. The plan stays
/// usable.
HALOPORT_C_API haloport_status haloport_halo_cancel(haloport_halo* halo);

/// For fields on a GPU: the plan's work comes after what is queued on this CUDA stream, and before what is
/// queued later. Without a stream, each call waits for the whole GPU, before and after.
HALOPORT_C_API haloport_status haloport_halo_set_stream(haloport_halo* halo, void* stream);

/// The owned cells that do not depend on what the last start left in flight, in local indices.
HALOPORT_C_API haloport_status haloport_halo_interior(const haloport_halo* halo, haloport_box* interior);
/// The other owned cells, in `count` disjoint boxes. `rims` has room for two boxes an axis.
HALOPORT_C_API haloport_status haloport_halo_rims(const haloport_halo* halo, int* count, haloport_box* rims);
/// These two are the same for one of this rank's blocks.
HALOPORT_C_API haloport_status haloport_halo_block_interior(const haloport_halo* halo, int block,
                                                            haloport_box* interior);
/// The cells at a seam belong to the rims.
HALOPORT_C_API haloport_status haloport_halo_block_rims(const haloport_halo* halo, int block, int* count,
                                                        haloport_box* rims);
/// On an index map: the entries that another rank has as ghosts, or shares, for as long as `halo` lives.
HALOPORT_C_API haloport_status haloport_halo_rim_entries(const haloport_halo* halo, int64_t* count,
                                                         const int64_t** entries);
/// The other entries, without the ghosts, likewise.
HALOPORT_C_API haloport_status haloport_halo_interior_entries(const haloport_halo* halo, int64_t* count,
                                                              const int64_t** entries);
/// The `count` other ranks that an exchange talks to, in rank order. `peers` gets the first `capacity` of
/// them.
HALOPORT_C_API haloport_status haloport_halo_peers(const haloport_halo* halo, int capacity,
                                                   haloport_halo_peer* peers, int* count);
/// What goes to which rank. Valid until this thread asks for the next text.
HALOPORT_C_API haloport_status haloport_halo_describe(const haloport_halo* halo, const char** text);

#endif
