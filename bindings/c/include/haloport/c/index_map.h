/// \file
/// Index maps: which entries of the ranks' arrays stand for the same cell, face or node of a mesh.
#ifndef HALOPORT_C_INDEX_MAP_H
#define HALOPORT_C_INDEX_MAP_H

#include <haloport/c/comm.h>

/// The entries of each rank, and which of them are ghosts.
typedef struct haloport_index_map haloport_index_map;

/// From the global ids of the owned entries, and of the ghosts that follow them. `rings` may be null, or has
/// the ring of each ghost, from 1. Collective.
HALOPORT_C_API haloport_status haloport_index_map_create(const haloport_comm* comm, int64_t owned_count,
                                                         const int64_t* owned, int64_t ghost_count,
                                                         const int64_t* ghosts, const int64_t* rings,
                                                         haloport_index_map** map);
/// From one id for each entry, which may come any number of times on any ranks. Such a map has no ghosts, and
/// serves haloport_halo_combine(). Collective.
HALOPORT_C_API haloport_status haloport_index_map_shared(const haloport_comm* comm, int64_t count,
                                                         const int64_t* ids, haloport_index_map** map);
/// From a code's own lists for `count` neighbours, for arrays of `size` entries. `send` has the first
/// neighbour's entries, then the second's, and so on, and `receive` has their ghosts likewise. `rings` may be
/// null, or has the ring of each of those. Collective.
HALOPORT_C_API haloport_status haloport_index_map_from_lists(const haloport_comm* comm, int64_t size,
                                                             int count, const int* ranks,
                                                             const int64_t* send_counts, const int64_t* send,
                                                             const int64_t* receive_counts,
                                                             const int64_t* receive, const int64_t* rings,
                                                             haloport_index_map** map);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_index_map_free(haloport_index_map* map);

/// The ranks, for as long as `map` lives.
HALOPORT_C_API haloport_status haloport_index_map_comm(const haloport_index_map* map,
                                                       const haloport_comm** comm);
/// This rank's entries, with the ghosts.
HALOPORT_C_API haloport_status haloport_index_map_size(const haloport_index_map* map, int64_t* size);
/// The entries that this rank owns.
HALOPORT_C_API haloport_status haloport_index_map_owned_count(const haloport_index_map* map, int64_t* count);
/// The entries that all ranks own together: the number of different ids.
HALOPORT_C_API haloport_status haloport_index_map_global_count(const haloport_index_map* map, int64_t* count);
/// Whether this rank owns an entry. In a shared map, the owner of an id is its first entry on its lowest
/// rank.
HALOPORT_C_API haloport_status haloport_index_map_owns(const haloport_index_map* map, int64_t entry,
                                                       int* owns);
/// The id of each entry, for as long as `map` lives. A map from lists has none.
HALOPORT_C_API haloport_status haloport_index_map_ids(const haloport_index_map* map, int64_t* count,
                                                      const int64_t** ids);
/// This rank's entries and neighbours. Valid until this thread asks for the next text.
HALOPORT_C_API haloport_status haloport_index_map_describe(const haloport_index_map* map, const char** text);

#endif
