// A program that is compiled with OpenMP lends its own team to large copies, so the library links no runtime.
#pragma once

#include <haloport/config.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace haloport::detail {

using TeamWork = void (*)(const void* job, int thread, int threads);

struct ThreadTeam {
  int (*size)();
  void (*run)(TeamWork work, const void* job);
};

HALOPORT_API bool lend_team(const ThreadTeam* team) noexcept;

#ifdef _OPENMP
inline constexpr ThreadTeam openmp_team{
    .size = [] { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); },
    .run =
        [](TeamWork work, const void* job) {
#pragma omp parallel default(none) shared(work, job)
          work(job, omp_get_thread_num(), omp_get_num_threads());
        }};

inline const bool openmp_team_is_lent = lend_team(&openmp_team);
#endif

}  // namespace haloport::detail
