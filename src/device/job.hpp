// The table that the host writes and the kernel reads. The kernel is compiled without a standard library.
#pragma once

namespace haloport::device {

inline constexpr unsigned block_threads = 256;
inline constexpr unsigned units_per_thread = 4;
/// The side of the square that one block transposes.
inline constexpr unsigned tile_side = 32;
inline constexpr unsigned most_job_loops = 10;

/// What is done to each unit of a job.
enum class Action : unsigned {
  copy,
  transpose,  ///< a copy in tiles: loop 0 is the source's fastest, and loop 1 the target's
  on_signed,
  on_unsigned,
  on_real,
  on_complex,  ///< with a factor that is not real
};

enum class Combine : unsigned { replace, sum, min, max };

/// `count` steps, of `from` bytes in the source and of `to` bytes in the target.
struct JobLoop {
  unsigned long long count;
  long long from;
  long long to;
};

/// A strided or listed block of units. No two have the same target, so threads may take them in any order.
struct Job {
  unsigned long long source;
  unsigned long long target;
  unsigned long long units;
  /// The addresses of lists of 32-bit integers, or 0. With one, step i of `listed_loop` lies `list[i]`
  /// strides in.
  unsigned long long from_list;
  unsigned long long to_list;
  double factor_real;
  double factor_imag;
  unsigned first_block;
  unsigned unit;  ///< bytes: a power of two, up to 16
  Action action;
  Combine combine;
  unsigned aligned;  ///< whether its numbers are. The units of a copy always are.
  unsigned loop_count;
  unsigned listed_loop;
  JobLoop loops[most_job_loops];  // NOLINT(modernize-avoid-c-arrays): the innermost first
};

}  // namespace haloport::device
