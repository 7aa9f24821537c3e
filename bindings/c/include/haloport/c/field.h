/// \file
/// Fields on the caller's arrays. Making one involves no other rank.
#ifndef HALOPORT_C_FIELD_H
#define HALOPORT_C_FIELD_H

#include <haloport/c/blocks.h>
#include <haloport/c/grid.h>
#include <haloport/c/index_map.h>

/// An array of the caller's, and where each cell of a grid, or each entry of an index map, lies in it.
typedef struct haloport_field haloport_field;

/// Where the components of a cell lie in memory.
typedef int haloport_component_order;
/// Side by side, in one whole array each, or just inside the slowest axis, like the levels k of (i, k, j).
enum { HALOPORT_INNERMOST, HALOPORT_OUTERMOST, HALOPORT_MIDDLE };

/// Where a field's elements lie.
typedef int haloport_memory;
/// A field finds that out from its pointer. Stating it makes it check.
enum { HALOPORT_MEMORY_AUTOMATIC, HALOPORT_MEMORY_HOST, HALOPORT_MEMORY_DEVICE };

/// What a field's values are. That decides what becomes of them across a contact that turns the axes.
typedef int haloport_quantity;
/// As in `haloport::Quantity`. A vector and a length lie along one axis.
enum {
  HALOPORT_QUANTITY_SCALAR,
  HALOPORT_QUANTITY_VECTOR,
  HALOPORT_QUANTITY_LENGTH,
  HALOPORT_QUANTITY_WHOLE_VECTOR
};

/// What an exchange writes beyond a wall.
typedef int haloport_wall_kind;
/// The values of a `haloport_wall_kind`, as in `haloport::Wall`.
enum {
  HALOPORT_WALL_NONE,               ///< nothing
  HALOPORT_WALL_CONSTANT,           ///< `values`, of the field's type
  HALOPORT_WALL_EDGE,               ///< the last cell before the wall
  HALOPORT_WALL_EVEN,               ///< the mirror image
  HALOPORT_WALL_ODD,                ///< the mirror image, negated
  HALOPORT_WALL_MIRROR,             ///< the mirror image times `values`, which are `int`s of 1 or -1
  HALOPORT_WALL_CALLBACK,           ///< what `call` writes, as the exchange's last step
  HALOPORT_WALL_CARRIED,            ///< what the rank at the wall has written there
  HALOPORT_WALL_EVEN_ABOUT_CENTRE,  ///< mirrors about the centre of the last cell, which they do not repeat
  HALOPORT_WALL_ODD_ABOUT_CENTRE,
  HALOPORT_WALL_MIRROR_ABOUT_CENTRE
};

/// Fills the ghosts of `box`, which is in local indices, in the storage that starts at `data`.
typedef void (*haloport_wall_callback)(void* context, void* data, const haloport_box* box, int axis,
                                       haloport_side side);

/// The rule for one wall. Its values are copied when the field is made.
typedef struct haloport_wall {
  haloport_wall_kind kind;
  int count;  ///< of `values`: 1, or one for each component
  const void* values;
  haloport_wall_callback call;
  void* context;  ///< handed to `call`
} haloport_wall;

/// How a field is stored, as in `haloport::FieldSpec`. Entries beyond the grid's axes are ignored.
typedef struct haloport_field_spec {
  size_t size;                             ///< set by the defaults
  int64_t ghosts_low[HALOPORT_MAX_AXES];   ///< widths on the low sides
  int64_t ghosts_high[HALOPORT_MAX_AXES];  ///< and on the high ones
  int64_t components;                      ///< elements in each cell
  haloport_order order;
  haloport_component_order component_order;
  int64_t strides[HALOPORT_MAX_AXES];  ///< in elements, for padded storage; all 0 for dense
  int64_t component_stride;            ///< 0 derives it
  int staggered[HALOPORT_MAX_AXES];    ///< whether values lie between the cells
  haloport_side owned_face;
  int unused;
  haloport_wall walls[HALOPORT_MAX_AXES][2];  ///< by axis and `haloport_side`
  double factors[HALOPORT_MAX_AXES][2];       ///< real and imaginary part of f in u(i + cells) = f u(i)
  haloport_memory memory;
  haloport_quantity quantity;
  int quantity_axis;  ///< which a vector and a length must have
  int has_missing;
  double missing;  ///< what the field gets from where there is no block
} haloport_field_spec;

/// One component, row-major, with `ghosts` layers on every side, and nothing beyond walls.
static inline haloport_field_spec haloport_field_spec_defaults(int64_t ghosts) {
  haloport_field_spec spec = {sizeof spec,
                              {0},
                              {0},
                              1,
                              HALOPORT_ROW_MAJOR,
                              HALOPORT_INNERMOST,
                              {0},
                              0,
                              {0},
                              HALOPORT_LOW,
                              0,
                              {{{HALOPORT_WALL_NONE, 0, NULL, NULL, NULL}}},
                              {{0}},
                              HALOPORT_MEMORY_AUTOMATIC,
                              HALOPORT_QUANTITY_SCALAR,
                              -1,
                              0,
                              0};
  for (int axis = 0; axis < HALOPORT_MAX_AXES; ++axis) {
    spec.ghosts_low[axis] = spec.ghosts_high[axis] = ghosts;
    spec.factors[axis][0] = 1;
  }
  return spec;
}

/// The elements that a field needs on this rank, ghosts included.
HALOPORT_C_API haloport_status haloport_field_storage_size(const haloport_grid* grid,
                                                           const haloport_field_spec* spec, int64_t* count);

/// `data` has exactly that many elements, or at least that many if the spec gives strides. It stays the
/// caller's.
HALOPORT_C_API haloport_status haloport_field_create(const haloport_grid* grid, haloport_type type,
                                                     int64_t count, void* data,
                                                     const haloport_field_spec* spec, haloport_field** field);
/// The same on an index map: `data` has its entries times the components. `spec` may be null, and has no
/// ghosts.
HALOPORT_C_API haloport_status haloport_field_create_on_map(const haloport_index_map* map, haloport_type type,
                                                            int64_t count, void* data,
                                                            const haloport_field_spec* spec,
                                                            haloport_field** field);
/// The elements that a block needs, ghosts included.
HALOPORT_C_API haloport_status haloport_block_storage_size(const haloport_block* block,
                                                           const haloport_field_spec* spec, int64_t* count);
/// A field on blocks, from an array for each of this rank's `count` blocks. `counts` has their sizes.
HALOPORT_C_API haloport_status haloport_field_create_on_blocks(const haloport_block_grid* grid,
                                                               haloport_type type, int count,
                                                               const int64_t* counts, void* const* arrays,
                                                               const haloport_field_spec* spec,
                                                               haloport_field** field);
/// A new handle for one of those blocks, which tells its origin, its strides and its boxes.
HALOPORT_C_API haloport_status haloport_field_block(const haloport_field* field, int block,
                                                    haloport_field** view);
/// Fills the ghosts beyond each corner at which three tiles meet, as FV3 does before a sweep along `axis`. It
/// copies ghosts that an exchange has filled, and involves no other rank.
HALOPORT_C_API haloport_status haloport_field_fill_corners(haloport_field* field, int axis);
/// From now on the field stands for other storage of the same size.
HALOPORT_C_API haloport_status haloport_field_rebind(haloport_field* field, void* data);
/// Frees the handle, and leaves the data alone.
HALOPORT_C_API void haloport_field_free(haloport_field* field);

/// Whether the elements lie in host or in device memory.
HALOPORT_C_API haloport_status haloport_field_memory(const haloport_field* field, haloport_memory* memory);
/// The start of the storage: the lowest ghost.
HALOPORT_C_API haloport_status haloport_field_data(const haloport_field* field, void** data);
/// Local index 0, from which the strides reach every other.
HALOPORT_C_API haloport_status haloport_field_origin(const haloport_field* field, void** origin);
/// Elements from one cell to the next along each axis.
HALOPORT_C_API haloport_status haloport_field_strides(const haloport_field* field, int64_t* strides);
/// Elements from one component to the next.
HALOPORT_C_API haloport_status haloport_field_component_stride(const haloport_field* field, int64_t* stride);
/// The owned cells, or the owned points of a staggered field, in local indices.
HALOPORT_C_API haloport_status haloport_field_local(const haloport_field* field, haloport_box* box);
/// The part of those that belongs to these local cells, such as an exchange's interior or a rim.
HALOPORT_C_API haloport_status haloport_field_local_in(const haloport_field* field, const haloport_box* cells,
                                                       haloport_box* box);
/// The owned cells or points, in global indices.
HALOPORT_C_API haloport_status haloport_field_owned(const haloport_field* field, haloport_box* box);
/// What all ranks own together, in global indices.
HALOPORT_C_API haloport_status haloport_field_domain(const haloport_field* field, haloport_box* box);
/// The owned cells and the ghosts, in local indices.
HALOPORT_C_API haloport_status haloport_field_with_ghosts(const haloport_field* field, haloport_box* box);

/// The sum of all ranks' owned elements, in the 64-bit type of their kind: `double` for `float`, and so on.
/// Its rounding depends on the decomposition. Collective, like all that follow.
HALOPORT_C_API haloport_status haloport_field_sum(const haloport_field* field, void* result);
/// The dot product, likewise. If the fields are complex, `a` is conjugated.
HALOPORT_C_API haloport_status haloport_field_dot(const haloport_field* a, const haloport_field* b,
                                                  void* result);
/// The least element, in the field's type.
HALOPORT_C_API haloport_status haloport_field_min(const haloport_field* field, void* result);
/// The greatest element, in the field's type.
HALOPORT_C_API haloport_status haloport_field_max(const haloport_field* field, void* result);
/// The sum, rounded once to the field's type: the same bits on any number of ranks.
HALOPORT_C_API haloport_status haloport_field_exact_sum(const haloport_field* field, void* result);
/// The dot product, likewise.
HALOPORT_C_API haloport_status haloport_field_exact_dot(const haloport_field* a, const haloport_field* b,
                                                        void* result);
/// Exact sums over `axis_count` axes only. Every rank gets `count` sums, one for each cell of the other axes,
/// in `order`.
HALOPORT_C_API haloport_status haloport_field_exact_sum_along(const haloport_field* field, int axis_count,
                                                              const int* axes, int64_t count, void* sums,
                                                              haloport_order order);

#endif
