/// \file
/// Copies between fields and matrices that are divided and stored in different ways.
#ifndef HALOPORT_C_REDISTRIBUTION_H
#define HALOPORT_C_REDISTRIBUTION_H

#include <haloport/c/field.h>
#include <haloport/c/matrix.h>

/// A field or a matrix. A rank that an array leaves out gives null for it.
typedef struct haloport_array haloport_array;
/// A plan for such a copy. It serves any arrays that are laid out the same.
typedef struct haloport_redistribution haloport_redistribution;

/// The same handle as an array; null for null.
HALOPORT_C_API haloport_array* haloport_field_array(haloport_field* field);
/// The same handle as an array; null for null.
HALOPORT_C_API haloport_array* haloport_matrix_array(haloport_matrix* matrix);

/// Where an axis is padded with zeros or cut.
typedef int haloport_resize;
/// As in `haloport::Resize`.
enum { HALOPORT_RESIZE_NONE, HALOPORT_RESIZE_END, HALOPORT_RESIZE_MIDDLE };

/// Options of a redistribution, as in `haloport::RedistributionSpec`.
typedef struct haloport_redistribution_spec {
  size_t size;                ///< set by the defaults
  const char* name;           ///< what messages call the plan
  const haloport_comm* comm;  ///< the ranks that make the call; if null, those of the array that has more
  const int* axes;            ///< for each of the target's `axis_count` axes, the source's axis that it is
  int axis_count;
  int unused;
  haloport_resize resize[HALOPORT_MAX_AXES];  ///< for each axis of the target
} haloport_redistribution_spec;

/// The axes stay as they are.
static inline haloport_redistribution_spec haloport_redistribution_spec_defaults(void) {
  const haloport_redistribution_spec spec = {sizeof spec, NULL, NULL, NULL, 0, 0, {0}};
  return spec;
}

/// `spec` may be null. Collective over the ranks of both arrays.
HALOPORT_C_API haloport_status haloport_redistribution_create(const haloport_array* from,
                                                              const haloport_array* to,
                                                              const haloport_redistribution_spec* spec,
                                                              haloport_redistribution** plan);
/// The same for `count` pairs, which share their messages.
HALOPORT_C_API haloport_status haloport_redistribution_create_many(int count, haloport_array* const* from,
                                                                   haloport_array* const* to,
                                                                   const haloport_redistribution_spec* spec,
                                                                   haloport_redistribution** plan);
/// The way back, on the same buffers, so that only one of the two runs at a time. Involves no other rank.
HALOPORT_C_API haloport_status haloport_redistribution_reversed(const haloport_redistribution* plan,
                                                                haloport_redistribution** back);
/// Copies the owned cells. Every rank calls it, and waits only for its peers.
HALOPORT_C_API haloport_status haloport_redistribution_run(haloport_redistribution* plan,
                                                           const haloport_array* from, haloport_array* to);
/// The same for `count` pairs.
HALOPORT_C_API haloport_status haloport_redistribution_run_many(haloport_redistribution* plan, int count,
                                                                haloport_array* const* from,
                                                                haloport_array* const* to);
/// The same for bare storage, laid out like that of the arrays which the plan was made for.
HALOPORT_C_API haloport_status haloport_redistribution_run_on(haloport_redistribution* plan, const void* from,
                                                              void* to);
/// Sends the first pieces and returns. Until it is finished, write neither array and do not read the target.
HALOPORT_C_API haloport_status haloport_redistribution_start(haloport_redistribution* plan,
                                                             const haloport_array* from, haloport_array* to);
/// The same for `count` pairs.
HALOPORT_C_API haloport_status haloport_redistribution_start_many(haloport_redistribution* plan, int count,
                                                                  haloport_array* const* from,
                                                                  haloport_array* const* to);
/// Moves what it can without waiting, and tells whether this rank is done.
HALOPORT_C_API haloport_status haloport_redistribution_test(haloport_redistribution* plan, int* done);
/// Waits until this rank is done.
HALOPORT_C_API haloport_status haloport_redistribution_finish(haloport_redistribution* plan);
/// Gives up a run in flight, without waiting. The target stays half written, and the plan refuses further
/// runs.
HALOPORT_C_API haloport_status haloport_redistribution_cancel(haloport_redistribution* plan);
/// For fields on a GPU, as for a halo.
HALOPORT_C_API haloport_status haloport_redistribution_set_stream(haloport_redistribution* plan,
                                                                  void* stream);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_redistribution_free(haloport_redistribution* plan);

/// Plans and runs once. Collective over the ranks of both arrays.
HALOPORT_C_API haloport_status haloport_redistribute(const haloport_array* from, haloport_array* to,
                                                     const haloport_redistribution_spec* spec);
/// Copies all owned cells into the root's `count` elements: dense, in `order`, with the components innermost.
/// Collective.
HALOPORT_C_API haloport_status haloport_gather(const haloport_array* from, haloport_type type, int64_t count,
                                               void* whole, int root, haloport_order order);
/// The reverse. Collective.
HALOPORT_C_API haloport_status haloport_scatter(haloport_type type, int64_t count, const void* whole,
                                                haloport_array* to, int root, haloport_order order);

#endif
