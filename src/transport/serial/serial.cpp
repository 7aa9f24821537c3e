// The transport of a build without MPI: one rank, and nobody to talk to.
#include "core/settings.hpp"
#include "core/text.hpp"
#include "diagnosis/profile.hpp"
#include "transport/group.hpp"
#include "transport/runtime.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

namespace haloport::transport {

namespace {

class SoloGroup final : public Group {
 public:
  SoloGroup() : Group(0, 1) {}

  [[nodiscard]] int world_rank() const override { return 0; }
  [[nodiscard]] int world_rank_of(int /*rank*/) const override { return 0; }
  [[nodiscard]] int world_size() const override { return 1; }

  void find_node(int /*node*/, bool /*shares_memory*/, Describe /*what*/) override {}
  [[nodiscard]] bool on_another_node(int /*peer*/) const override { return false; }
  [[nodiscard]] std::span<const int> node_ranks() const override { return {&only_rank_, 1}; }
  [[nodiscard]] Route route_to(int /*peer*/) const override { return Route::self; }
  [[nodiscard]] std::string fallback_to(int /*peer*/) const override { return {}; }

  std::unique_ptr<Group> split(int colour, int /*key*/, bool /*for_users*/, Describe /*what*/) override {
    return colour < 0 ? nullptr : std::make_unique<SoloGroup>();
  }
  std::unique_ptr<Group> open_subgroup(const Subgroup& /*subgroup*/, std::string_view /*call*/) override {
    return std::make_unique<SoloGroup>();
  }

  Connections connect(std::span<const EdgeRequest> /*requests*/, Meeting /*meeting*/,
                      Describe /*what*/) override {
    return {};
  }
  void allow_channels(int peer) override { refuse_peer(peer); }
  std::unique_ptr<ChannelEnd> open_channel(const ChannelRequest& request) override {
    refuse_peer(request.peer);
  }
  std::unique_ptr<Request> start_send(int peer, MessageKind /*kind*/,
                                      std::span<const std::byte> /*bytes*/) override {
    refuse_peer(peer);
  }
  std::unique_ptr<Request> start_receive(int peer, MessageKind /*kind*/,
                                         std::span<std::byte> /*bytes*/) override {
    refuse_peer(peer);
  }

  std::vector<Announcement> announce(std::span<const Announcement> /*lengths*/, Describe /*what*/) override {
    return {};
  }

  void barrier(Patience /*patience*/, Describe /*what*/) override {}
  void broadcast(std::span<std::byte> /*bytes*/, int /*root*/, Describe /*what*/) override {}
  void all_gather(std::span<std::byte> /*bytes*/, Describe /*what*/) override {}
  void all_gather(std::span<std::byte> /*bytes*/, std::span<const std::size_t> /*offsets*/,
                  Describe /*what*/) override {}
  void all_reduce(const std::byte* in, std::span<std::byte> out, const detail::Reducer& /*reducer*/,
                  Describe /*what*/) override {
    if (in != out.data()) std::copy_n(in, out.size(), out.begin());
  }
  void all_reduce_words(std::span<std::uint64_t> /*words*/, Reduction /*how*/, Describe /*what*/) override {}
  void exclusive_scan(std::span<std::byte> /*values*/, const detail::Reducer& /*reducer*/,
                      Describe /*what*/) override {}
  std::unique_ptr<Request> start_all_reduce(std::shared_ptr<std::byte> /*values*/, std::size_t /*bytes*/,
                                            const detail::Reducer& /*reducer*/) override {
    return std::make_unique<Finished>();
  }

 private:
  struct Finished final : Request {
    bool done() override { return true; }
  };

  [[noreturn]] static void refuse_peer(int peer) {
    detail::fail("a build without MPI has no other rank ", peer);
  }

  int only_rank_ = 0;
};

class SoloRuntime final : public Runtime {
 public:
  ~SoloRuntime() override {
    if (const std::string records = diagnosis::own_profile_records(0); !records.empty())
      detail::say(diagnosis::profile_table(records));
  }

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

// One rank never waits: what could not end is refused.
void check_long_wait(LongWait& /*wait*/, Describe /*what*/, Patience /*patience*/) {}

void abort_job(std::string_view reason, int status) {
  detail::say(reason);
  end_job(status);
}

void end_job(int status) {
  std::fflush(nullptr);
  std::_Exit(status);
}

}  // namespace haloport::transport
