#pragma once

#include "transport/group.hpp"
#include "transport/mpi/calls.hpp"
#include "transport/mpi/connection_manager.hpp"
#include "transport/mpi/lifetime.hpp"
#include "transport/mpi/short_collectives.hpp"

#include <mpi.h>

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <vector>

namespace haloport::transport {

class MpiGroup final : public Group {
 public:
  /// Takes over both communicators. Collective.
  MpiGroup(MPI_Comm own, MPI_Comm users, Describe what)
      : Group(rank_in(own), size_of(own)),
        manager_(open_connection_manager(own, users, what)),
        node_ranks_{rank()} {}

  [[nodiscard]] ConnectionManager& manager() const {
    if (mpi_has_ended()) refuse_after_finalize();
    return *manager_;
  }

  [[nodiscard]] int world_rank() const override { return rank_in(MPI_COMM_WORLD); }
  [[nodiscard]] int world_size() const override { return size_of(MPI_COMM_WORLD); }
  [[nodiscard]] int world_rank_of(int rank) const override;

  void find_node(int node, bool shares_memory, Describe what) override;
  [[nodiscard]] bool on_another_node(int peer) const override;
  [[nodiscard]] std::span<const int> node_ranks() const override { return node_ranks_; }
  [[nodiscard]] Route route_to(int peer) const override;
  [[nodiscard]] std::string fallback_to(int peer) const override;
  std::unique_ptr<Group> split(int colour, int key, bool for_users, Describe what) override;
  std::unique_ptr<Group> open_subgroup(const Subgroup& subgroup, std::string_view call) override;
  Connections connect(std::span<const EdgeRequest> requests, Meeting meeting, Describe what) override;
  void allow_channels(int peer) override;
  std::unique_ptr<ChannelEnd> open_channel(const ChannelRequest& request) override;

  std::unique_ptr<Request> start_send(int peer, MessageKind kind, std::span<const std::byte> bytes) override;
  std::unique_ptr<Request> start_receive(int peer, MessageKind kind, std::span<std::byte> bytes) override;

  std::vector<Announcement> announce(std::span<const Announcement> lengths, Describe what) override;

  void barrier(Patience patience, Describe what) override;
  void broadcast(std::span<std::byte> bytes, int root, Describe what) override;
  void all_gather(std::span<std::byte> bytes, Describe what) override;
  void all_gather(std::span<std::byte> bytes, std::span<const std::size_t> offsets, Describe what) override;
  void all_reduce(const std::byte* in, std::span<std::byte> out, const detail::Reducer& reducer,
                  Describe what) override;
  void all_reduce_words(std::span<std::uint64_t> words, Reduction how, Describe what) override;
  void exclusive_scan(std::span<std::byte> values, const detail::Reducer& reducer, Describe what) override;
  std::unique_ptr<Request> start_all_reduce(std::shared_ptr<std::byte> values, std::size_t bytes,
                                            const detail::Reducer& reducer) override;

 private:
  [[nodiscard]] bool on_node(int peer) const;
  std::unique_ptr<Group> group_on(MPI_Comm part, bool for_users, Describe what);
  std::size_t claim_subgroup_tag(const Subgroup& subgroup, std::string_view call);
  bool true_on_all_members(const Subgroup& subgroup, bool claim, std::string_view call);

  template <class Start, class... Args>
  void collective(Start start, Describe what, Args... args) {
    complete([&](MPI_Request* request) { return start(args..., manager().own(), request); }, what);
  }
  [[nodiscard]] bool is_short(std::span<const std::byte> bytes) const {
    return bytes.size() <= most_bytes_in_rounds(size());
  }
  ShortCollectives short_collectives(Describe what) { return {*this, manager().own(), incoming_, what}; }

  std::shared_ptr<ConnectionManager> manager_;
  std::vector<int> node_ranks_;
  std::vector<int> near_ranks_;  // those of the node, whether they share memory or not
  detail::Bytes incoming_;       // for `ShortCollectives`
  // Lines that have no group yet use this one, maybe from several threads. So the two maps need
  // `control_lock()`.
  std::array<std::atomic<bool>, first_edge_tag - first_subgroup_tag>
      subgroup_tags_{};                     // whether each is in use
  std::map<int, std::string> unshared_;     // peers on the node whose last edge had to use MPI, and why
  mutable std::map<int, int> world_ranks_;  // those that were asked for
  std::uint64_t calls_ = 0;
  bool must_yield_ = true;  // the same on every rank
};

}  // namespace haloport::transport
