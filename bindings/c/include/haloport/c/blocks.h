/// \file
/// Grids of blocks: tiles that meet in contacts, of which each rank has any number of boxes.
#ifndef HALOPORT_C_BLOCKS_H
#define HALOPORT_C_BLOCKS_H

#include <haloport/c/comm.h>

/// Boxes of cells, called tiles, and the contacts between their faces. Making one involves no other rank.
typedef struct haloport_domain haloport_domain;
/// The blocks of a domain that each rank has.
typedef struct haloport_block_grid haloport_block_grid;

/// Joins part of a tile's face to part of another face, as in `haloport::Contact`. Node n of `tile` is node m
/// of `other_tile`, where m[axes[a]] = signs[a] * n[a] + shift[a].
typedef struct haloport_contact {
  int tile;
  int other_tile;
  haloport_box face;  ///< from its first node to its last
  int axes[HALOPORT_MAX_AXES];
  int signs[HALOPORT_MAX_AXES];
  int64_t shift[HALOPORT_MAX_AXES];
} haloport_contact;

/// What the tripolar fold turns about.
typedef int haloport_pivot;
/// The centre of a cell of the last row, a corner on top of that row, or a face between two of its cells.
enum { HALOPORT_PIVOT_T, HALOPORT_PIVOT_F, HALOPORT_PIVOT_U };

/// `cells` has `axes` entries for the first tile, then those for the second, and so on.
HALOPORT_C_API haloport_status haloport_domain_create(int axes, int tile_count, const int64_t* cells,
                                                      int contact_count, const haloport_contact* contacts,
                                                      haloport_domain** domain);
/// One tile. `periodic` may be null.
HALOPORT_C_API haloport_status haloport_domain_box(int axes, const int64_t* cells, const int* periodic,
                                                   haloport_domain** domain);
/// One tile that is periodic along its first axis, and whose high side of the second is folded onto itself.
HALOPORT_C_API haloport_status haloport_domain_tripolar(int axes, const int64_t* cells, haloport_pivot pivot,
                                                        haloport_domain** domain);
/// Six tiles in the order of FV3, each with these cells: as many along the first axis as along the second.
HALOPORT_C_API haloport_status haloport_domain_cubed_sphere(int axes, const int64_t* cells,
                                                            haloport_domain** domain);
/// The number of axes.
HALOPORT_C_API haloport_status haloport_domain_axes(const haloport_domain* domain, int* axes);
/// The number of tiles.
HALOPORT_C_API haloport_status haloport_domain_tiles(const haloport_domain* domain, int* tiles);
/// A tile's cells along each axis.
HALOPORT_C_API haloport_status haloport_domain_cells(const haloport_domain* domain, int tile, int64_t* cells);
/// Takes null. What was made from it lives on.
HALOPORT_C_API void haloport_domain_free(haloport_domain* domain);

/// A box of a tile's cells.
typedef struct haloport_block {
  int tile;
  haloport_box box;
} haloport_block;

/// Whether a block is kept.
typedef int (*haloport_needed_callback)(void* context, const haloport_block* block);
/// The work of a block that is kept.
typedef double (*haloport_weight_callback)(void* context, const haloport_block* block);

/// Options of a grid of blocks, as in `haloport::BlockGridSpec`. Every rank gives the same.
typedef struct haloport_block_grid_spec {
  size_t size;                       ///< set by the defaults
  int64_t block[HALOPORT_MAX_AXES];  ///< cells along each axis of a block; from the first 0 on, the axes are
                                     ///< not cut
  haloport_needed_callback needed;
  haloport_weight_callback weight;
  void* context;  ///< handed to both
  const unsigned char*
      sea;  ///< a mask, as for `haloport::near_sea`: blocks without sea within `rim` cells go too
  int64_t sea_count;
  int64_t rim;
  haloport_order sea_order;
  int unused;
} haloport_block_grid_spec;

/// Each tile is one block, and all are kept. A mask is row-major, and has a rim of 1.
static inline haloport_block_grid_spec haloport_block_grid_spec_defaults(void) {
  const haloport_block_grid_spec spec = {sizeof spec,        {0}, NULL, NULL, NULL, NULL, 0, 1,
                                         HALOPORT_ROW_MAJOR, 0};
  return spec;
}

/// Cuts the tiles into blocks, and deals those that are needed along a space-filling curve. Collective.
HALOPORT_C_API haloport_status haloport_block_grid_create(const haloport_comm* comm,
                                                          const haloport_domain* domain,
                                                          const haloport_block_grid_spec* spec,
                                                          haloport_block_grid** grid);
/// From each rank's own blocks, which keep their order. They may leave holes, but must not overlap.
/// Collective.
HALOPORT_C_API haloport_status haloport_block_grid_from_owned(const haloport_comm* comm,
                                                              const haloport_domain* domain, int count,
                                                              const haloport_block* blocks,
                                                              haloport_block_grid** grid);
/// The ranks, for as long as `grid` lives.
HALOPORT_C_API haloport_status haloport_block_grid_comm(const haloport_block_grid* grid,
                                                        const haloport_comm** comm);
/// The tiles and their contacts, for as long as `grid` lives.
HALOPORT_C_API haloport_status haloport_block_grid_domain(const haloport_block_grid* grid,
                                                          const haloport_domain** domain);
/// The number of axes.
HALOPORT_C_API haloport_status haloport_block_grid_axes(const haloport_block_grid* grid, int* axes);
/// The `count` blocks of a rank, of which `blocks` gets the first `capacity`.
HALOPORT_C_API haloport_status haloport_block_grid_blocks(const haloport_block_grid* grid, int rank,
                                                          int capacity, haloport_block* blocks, int* count);
/// The rank that owns a cell of a tile; `HALOPORT_NO_RANK` if no block has it.
HALOPORT_C_API haloport_status haloport_block_grid_owner(const haloport_block_grid* grid, int tile,
                                                         const int64_t* cell, int* rank);
/// How many blocks there are, and how evenly the ranks share them. Valid until this thread asks for the next
/// text.
HALOPORT_C_API haloport_status haloport_block_grid_describe(const haloport_block_grid* grid,
                                                            const char** text);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_block_grid_free(haloport_block_grid* grid);

#endif
