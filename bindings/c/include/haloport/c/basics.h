/// \file
/// What all of the C API shares.
#ifndef HALOPORT_C_BASICS_H
#define HALOPORT_C_BASICS_H

#include <haloport/build.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define HALOPORT_C_API extern "C" __attribute__((visibility("default")))
#else
/// Marks what the library exports.
#define HALOPORT_C_API __attribute__((visibility("default")))
#endif

/// The most axes that a grid can have.
#define HALOPORT_MAX_AXES 8
/// Stands for the neighbour beyond a wall.
#define HALOPORT_NO_RANK (-1)

/// What a call returns. One that fails leaves a message for haloport_last_error(), and makes no handle.
typedef int haloport_status;
/// The values of a `haloport_status`.
enum {
  HALOPORT_OK = 0,
  HALOPORT_ERROR = 1,     ///< misuse, or a failure of the system
  HALOPORT_NO_MEMORY = 2  ///< an allocation failed on this rank
};

/// The message of this thread's last failed call, valid until its next.
HALOPORT_C_API const char* haloport_last_error(void);

/// Unless `status` is `HALOPORT_OK`, prints the message and ends the whole job.
HALOPORT_C_API void haloport_check(haloport_status status);

/// Seconds since some moment of this process, on a clock that never goes back.
HALOPORT_C_API double haloport_wall_time(void);

/// Whether a launcher such as mpiexec or srun started this process. It starts no MPI.
HALOPORT_C_API int haloport_under_launcher(void);

/// The type of an element.
typedef int haloport_type;
/// The values of a `haloport_type`. A complex number is its real and then its imaginary part.
enum {
  HALOPORT_FLOAT32 = 1,
  HALOPORT_FLOAT64,
  HALOPORT_COMPLEX64,
  HALOPORT_COMPLEX128,
  HALOPORT_INT8,
  HALOPORT_INT16,
  HALOPORT_INT32,
  HALOPORT_INT64,
  HALOPORT_UINT8,
  HALOPORT_UINT16,
  HALOPORT_UINT32,
  HALOPORT_UINT64
};

/// Which axis runs fastest.
typedef int haloport_order;
/// The last, as in C, or the first, as in Fortran.
enum { HALOPORT_ROW_MAJOR, HALOPORT_COLUMN_MAJOR };

/// An end of an axis.
typedef int haloport_side;
/// The values of a `haloport_side`.
enum { HALOPORT_LOW, HALOPORT_HIGH };

/// How two values combine.
typedef int haloport_reduction;
/// The values of a `haloport_reduction`.
enum { HALOPORT_SUM, HALOPORT_MIN, HALOPORT_MAX };

/// How data travels between two ranks.
typedef int haloport_route;
/// Within one rank, through memory that a node's ranks share, or in MPI's messages.
enum { HALOPORT_ROUTE_SELF, HALOPORT_ROUTE_SHARED_MEMORY, HALOPORT_ROUTE_MPI };

/// The cells from `start` up to, but without, `stop`. Each call says whether it means global indices, or
/// local ones, which count from the rank's first owned cell.
typedef struct haloport_box {
  int axes;
  int64_t start[HALOPORT_MAX_AXES];
  int64_t stop[HALOPORT_MAX_AXES];
} haloport_box;

#endif
