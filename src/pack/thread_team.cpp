#include "pack/thread_team.hpp"

#include "core/crowded_cores.hpp"

#include <haloport/threads.hpp>

#include <atomic>

namespace haloport::detail {

namespace {
constinit std::atomic<const ThreadTeam*> lent_team = nullptr;
}

bool lend_team(const ThreadTeam* team) noexcept {
  lent_team = team;
  return true;
}

bool have_team() noexcept {
  const ThreadTeam* const team = lent_team;
  return team != nullptr && !cores_are_crowded() && team->size() > 1;
}

void parallel_for(std::size_t count, FunctionRef<void(std::size_t)> work) noexcept {
  const auto stretch = [&](std::size_t thread, std::size_t threads) {
    for (std::size_t item = count * thread / threads; item < count * (thread + 1) / threads; ++item)
      work(item);
  };
  lent_team.load()->run(
      [](const void* job, int thread, int threads) {
        (*static_cast<decltype(&stretch)>(job))(static_cast<std::size_t>(thread),
                                                static_cast<std::size_t>(threads));
      },
      &stretch);
}

}  // namespace haloport::detail
