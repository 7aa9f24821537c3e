/// \file
/// Particles in the caller's own arrays. A call that changes their number tells the new count first. The
/// caller then makes room, as `realloc` does, and haloport_particles_place() writes the entries that lie
/// beyond the old length.
#ifndef HALOPORT_C_PARTICLES_H
#define HALOPORT_C_PARTICLES_H

#include <haloport/c/field.h>

/// Moves particles between ranks. It keeps no particle itself.
typedef struct haloport_particles haloport_particles;

/// The type of an array of structs, whose components are then the bytes of one.
#define HALOPORT_RECORDS (-1)

/// An array with an entry for each particle.
typedef struct haloport_particle_array {
  void* data;
  int64_t length;  ///< its entries
  haloport_type type;
  int components;  ///< the numbers in an entry
} haloport_particle_array;

/// What becomes of a particle that lies beyond a wall, has a position that is not finite, or is sent to no
/// rank.
typedef int haloport_strays;
/// The migration fails on all ranks and changes nothing, or it removes the particle.
enum { HALOPORT_STRAYS_REFUSE, HALOPORT_STRAYS_REMOVE };

/// Options of particles, as in `haloport::ParticleSpec`. Each list is null, or has a number for each axis.
typedef struct haloport_particle_spec {
  size_t size;  ///< set by the defaults
  const double* low;
  const double* high;
  const double* reach;
  const char* name;
  haloport_strays strays;
  int unused;
} haloport_particle_spec;

/// The grid begins at 0, each cell is 1 long, there are no ghosts, and strays are refused.
static inline haloport_particle_spec haloport_particle_spec_defaults(void) {
  const haloport_particle_spec spec = {sizeof spec, NULL, NULL, NULL, NULL, HALOPORT_STRAYS_REFUSE, 0};
  return spec;
}

/// Each particle belongs to the rank that owns its cell. Collective.
HALOPORT_C_API haloport_status haloport_particles_create(const haloport_grid* grid,
                                                         const haloport_particle_spec* spec,
                                                         haloport_particles** particles);
/// For a code with its own geometry, which uses haloport_particles_migrate_to(). Collective.
HALOPORT_C_API haloport_status haloport_particles_create_without_grid(const haloport_comm* comm,
                                                                      const haloport_particle_spec* spec,
                                                                      haloport_particles** particles);
/// Never waits, and takes null.
HALOPORT_C_API void haloport_particles_free(haloport_particles* particles);

/// Drops the ghosts, wraps the positions, and sends each particle to the owner of its cell. The positions
/// come first: one array of points, or an array for each axis. Collective: if it fails, it does so on all
/// ranks and changes no array.
HALOPORT_C_API haloport_status haloport_particles_migrate(haloport_particles* particles, int count,
                                                          const haloport_particle_array* arrays,
                                                          int64_t* length);
/// The same with a rank for each owned particle.
HALOPORT_C_API haloport_status haloport_particles_migrate_to(haloport_particles* particles,
                                                             const haloport_particle_array* destinations,
                                                             int count, const haloport_particle_array* arrays,
                                                             int64_t* length);
/// Replaces the ghosts by every periodic image that lies within reach of this rank's box. Collective
/// likewise.
HALOPORT_C_API haloport_status haloport_particles_find_ghosts(haloport_particles* particles, int count,
                                                              const haloport_particle_array* arrays,
                                                              int64_t* length);
/// Forgets the ghosts, and gives the length without them. Involves no other rank.
HALOPORT_C_API haloport_status haloport_particles_drop_ghosts(haloport_particles* particles, int count,
                                                              const haloport_particle_array* arrays,
                                                              int64_t* length);
/// Ends each of those four calls. It takes the same arrays, now with at least the new length. Involves no
/// other rank.
HALOPORT_C_API haloport_status haloport_particles_place(haloport_particles* particles, int count,
                                                        const haloport_particle_array* arrays);

/// Gives the ghosts their owners' positions, shifted by the periods. Every rank calls it, and so for the next
/// two.
HALOPORT_C_API haloport_status haloport_particles_exchange_positions(haloport_particles* particles, int count,
                                                                     const haloport_particle_array* arrays);
/// Gives the ghosts their owners' entries as they are.
HALOPORT_C_API haloport_status haloport_particles_exchange(haloport_particles* particles, int count,
                                                           const haloport_particle_array* arrays);
/// Adds each ghost's entries to its owner's, by component and in a fixed order.
HALOPORT_C_API haloport_status haloport_particles_accumulate(haloport_particles* particles, int count,
                                                             const haloport_particle_array* arrays);
/// Sends the positions and returns. The arrays must stay where they are until the call is finished or
/// cancelled.
HALOPORT_C_API haloport_status haloport_particles_start_exchange_positions(
    haloport_particles* particles, int count, const haloport_particle_array* arrays);
/// The same for an exchange.
HALOPORT_C_API haloport_status haloport_particles_start_exchange(haloport_particles* particles, int count,
                                                                 const haloport_particle_array* arrays);
/// The same for an accumulation.
HALOPORT_C_API haloport_status haloport_particles_start_accumulate(haloport_particles* particles, int count,
                                                                   const haloport_particle_array* arrays);
/// Takes what has arrived, without waiting, and tells whether that was all.
HALOPORT_C_API haloport_status haloport_particles_test(haloport_particles* particles, int* done);
/// Waits until all has arrived.
HALOPORT_C_API haloport_status haloport_particles_finish(haloport_particles* particles);
/// Gives up what has not arrived, without waiting, and leaves the arrays alone from then on.
HALOPORT_C_API haloport_status haloport_particles_cancel(haloport_particles* particles);

/// The ranks, for as long as `particles` lives.
HALOPORT_C_API haloport_status haloport_particles_comm(const haloport_particles* particles,
                                                       const haloport_comm** comm);
/// The grid's number of axes, or 0.
HALOPORT_C_API haloport_status haloport_particles_axes(const haloport_particles* particles, int* axes);
/// This rank's particles after the last migration or search for ghosts. They come first in the arrays.
HALOPORT_C_API haloport_status haloport_particles_owned_count(const haloport_particles* particles,
                                                              int64_t* count);
/// The ghosts that follow them.
HALOPORT_C_API haloport_status haloport_particles_ghost_count(const haloport_particles* particles,
                                                              int64_t* count);
/// The global index of the cell in which a position lies, along an axis. This is what decides a particle's
/// owner.
HALOPORT_C_API haloport_status haloport_particles_cell(const haloport_particles* particles, int axis,
                                                       double position, int64_t* cell);
/// The strays that the last migration has removed from this rank.
HALOPORT_C_API haloport_status haloport_particles_removed_count(const haloport_particles* particles,
                                                                int64_t* count);
/// Copies them to arrays like those of that migration. Involves no other rank.
HALOPORT_C_API haloport_status haloport_particles_copy_removed(const haloport_particles* particles, int count,
                                                               const haloport_particle_array* arrays);
/// Cuts of one axis that give each slab of ranks about as many particles, from their positions. They are
/// valid until `particles` is asked for that axis again. Collective.
HALOPORT_C_API haloport_status haloport_particles_balanced_cuts(haloport_particles* particles, int count,
                                                                const haloport_particle_array* arrays,
                                                                int axis, int64_t* cut_count,
                                                                const int64_t** cuts);
/// An array's owned entries as a field of one axis, on which the ranks follow each other, for files and sums.
/// Collective.
HALOPORT_C_API haloport_status haloport_particles_field(const haloport_particles* particles,
                                                        const haloport_particle_array* array,
                                                        haloport_field** field);
/// The particles that this rank should read from a dataset: an even share. Drop the ghosts first. Collective.
HALOPORT_C_API haloport_status haloport_particles_share_in_file(const haloport_particles* particles,
                                                                const char* path, const char* name,
                                                                int64_t* count);
/// This rank's particles, its neighbours and its buffers. Valid until this thread asks for the next text.
HALOPORT_C_API haloport_status haloport_particles_describe(const haloport_particles* particles,
                                                           const char** text);

#endif
