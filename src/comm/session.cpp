#include "comm/comm_state.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"
#include "transport/runtime.hpp"

#include <haloport/session.hpp>

#include <chrono>

namespace haloport {

Session::Session(const SessionSpec& spec) : Session(nullptr, nullptr, spec) {}

Session::Session(int& argc, char**& argv, const SessionSpec& spec) : Session(&argc, &argv, spec) {}

Session::Session(int* argc, char*** argv, const SessionSpec& spec)
    : runtime_(transport::start_runtime(argc, argv, spec.threads)),
      world_(detail::make_comm(runtime_->world())) {
  // Only a warning, because a program started from within a job inherits the launcher's variables.
  const detail::Launch& launch = detail::settings().launch;
  if (world_.size() == 1 && launch.ranks > 1) {
    detail::say(detail::concat(
        "a launcher started ", launch.ranks, " ranks (", launch.variable,
        "), but MPI sees only this one; use the launcher of the MPI that Haloport was built with"));
  }
}

Session::~Session() = default;

bool under_launcher() { return !detail::settings().launch.variable.empty(); }

double wall_time() noexcept {
  static const auto first = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - first).count();
}

}  // namespace haloport
