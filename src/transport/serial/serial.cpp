// The transport of a build without MPI: one rank, and nobody to talk to.
#include "core/settings.hpp"
#include "core/text.hpp"
#include "transport/group.hpp"
#include "transport/runtime.hpp"

#include <cstdio>
#include <cstdlib>

namespace haloport::transport {

namespace {

class SoloGroup final : public Group {
 public:
  SoloGroup() : Group(0, 1) {}

  [[nodiscard]] int world_rank() const override { return 0; }
  [[nodiscard]] int world_size() const override { return 1; }

  void find_node(int /*node*/, Describe /*what*/) override {}
  Connections connect(std::span<const EdgeRequest> /*requests*/, Describe /*what*/) override { return {}; }
  void all_reduce(std::span<std::uint64_t> /*values*/, Reduction /*how*/, Describe /*what*/) override {}
  void broadcast(std::span<std::byte> /*bytes*/, int /*root*/, Describe /*what*/) override {}
  void all_gather(std::span<std::byte> /*bytes*/, Describe /*what*/) override {}
};

class SoloRuntime final : public Runtime {
 public:
  [[nodiscard]] std::unique_ptr<Group> world() const override { return std::make_unique<SoloGroup>(); }
};

}  // namespace

std::unique_ptr<Runtime> start_runtime(int* /*argc*/, char*** /*argv*/, ThreadLevel /*threads*/) {
  const detail::Launch& launch = detail::settings().launch;
  if (launch.ranks > 1) {
    detail::fail("Session: a launcher started ", launch.ranks, " ranks (", launch.variable,
                 "), but this Haloport was built without MPI, so each would run the whole job alone; start "
                 "one rank, or build with -DHALOPORT_MPI=ON");
  }
  return std::make_unique<SoloRuntime>();
}

void progress() {}

void abort_job(std::string_view reason, int status) {
  detail::say(reason);
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace haloport::transport
