#include "transport/fallback.hpp"

#include "core/text.hpp"

#include <atomic>

namespace haloport::transport {

namespace {
std::atomic<bool> fallback_known = false;
}

bool fallback_is_known() noexcept { return fallback_known; }

void report_fallback(bool aloud, const std::string& who, const std::string& why) {
  if (fallback_known.exchange(true) || !aloud) return;
  detail::say(detail::concat(
      who, " cannot share memory with a rank on its node (", why,
      "), so such edges use MPI, which is slower; HALOPORT_TRANSPORT=mpi chooses that without a word"));
}

}  // namespace haloport::transport
