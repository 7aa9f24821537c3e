#include "exchange/device_edges.hpp"

#include "core/memory.hpp"
#include "core/settings.hpp"
#include "device/context.hpp"
#include "transport/wait.hpp"

#include <cstring>
#include <list>
#include <mutex>

namespace haloport::detail {

using device::driver;
using transport::Edge;

namespace {

// Where each lane starts in a block of them all, and then the block's size.
std::vector<std::size_t> lane_offsets(std::span<const std::size_t> capacities) {
  constexpr std::size_t alignment = 256;
  std::vector<std::size_t> offsets{0};
  for (const std::size_t capacity : capacities)
    offsets.push_back(offsets.back() + round_up(capacity, alignment));
  return offsets;
}

// A GPU-aware MPI needs the buffers' context to be current. If it cannot be made so, MPI reports that.
class DeviceMpiEdge final : public Edge {
 public:
  DeviceMpiEdge(std::unique_ptr<Edge> mpi, device::Context context)
      : mpi_(std::move(mpi)), context_(context) {}

  [[nodiscard]] Route route() const noexcept override { return Route::mpi; }
  [[nodiscard]] std::string medium() const override { return mpi_->medium(); }
  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept override { return mpi_->buffer(lane); }
  void expect(std::size_t lanes) override {
    const device::InContext current(context_, std::nothrow);
    mpi_->expect(lanes);
  }
  void send(std::size_t lane, std::size_t bytes) override {
    const device::InContext current(context_, std::nothrow);
    mpi_->send(lane, bytes);
  }
  [[nodiscard]] bool arrived(std::size_t lane) override {
    const device::InContext current(context_, std::nothrow);
    return mpi_->arrived(lane);
  }
  std::span<std::byte> take(std::size_t lane) noexcept override { return mpi_->take(lane); }

 private:
  std::unique_ptr<Edge> mpi_;
  device::Context context_;
};

// The GPU packs into pinned host memory, and the host copies between that and the edge's own buffers.
class PinnedEdge final : public Edge {
 public:
  PinnedEdge(std::unique_ptr<Edge> host, std::span<const std::size_t> capacities, device::Context context,
             std::string why)
      : host_(std::move(host)),
        offsets_(lane_offsets(capacities)),
        pinned_(device::allocate_pinned(context, offsets_.back())),
        why_(std::move(why)) {}

  [[nodiscard]] Route route() const noexcept override { return host_->route(); }
  [[nodiscard]] std::string medium() const override { return "pinned host memory" + why_; }
  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept override {
    return pinned_.get() + offsets_[lane];
  }
  void expect(std::size_t lanes) override { host_->expect(lanes); }

  // What goes to this rank itself stays where it is.
  void send(std::size_t lane, std::size_t bytes) override {
    if (route() != Route::self) std::memcpy(host_->buffer(lane), buffer(lane), bytes);
    host_->send(lane, bytes);
  }
  [[nodiscard]] bool arrived(std::size_t lane) override { return host_->arrived(lane); }
  std::span<std::byte> take(std::size_t lane) noexcept override {
    const std::span<std::byte> piece = host_->take(lane);
    if (route() != Route::self) std::memcpy(buffer(lane), piece.data(), piece.size());
    return {buffer(lane), piece.size()};
  }

 private:
  std::unique_ptr<Edge> host_;
  std::vector<std::size_t> offsets_;
  std::shared_ptr<std::byte> pinned_;
  std::string why_;
};

// What two ranks tell each other over the last lane of their host edge. A third message says that its sender
// has closed the other's memory.
struct Offer {
  device::IpcHandle handle{};
  std::size_t offset = 0;
  device::Result failure = 0;
};

// Exported memory must not be freed before the peer has closed it, and a destructor must not wait for that.
class Exports {
 public:
  static void retire(std::unique_ptr<Edge> host, std::size_t last_lane, std::shared_ptr<std::byte> slab) {
    const std::lock_guard lock(once().mutex_);
    once().retired_.push_back({std::move(host), last_lane, std::move(slab)});
  }

  static void free_those_closed() {
    const std::lock_guard lock(once().mutex_);
    once().retired_.remove_if([](const Retired& each) { return each.host->arrived(each.last_lane); });
  }

 private:
  struct Retired {
    std::unique_ptr<Edge> host;
    std::size_t last_lane;
    std::shared_ptr<std::byte> slab;
  };

  // Never destroyed: the driver may be gone at exit.
  static Exports& once() {
    static auto* const exports = new Exports;
    return *exports;
  }

  std::mutex mutex_;
  std::list<Retired> retired_;
};

// Buffers in device memory that swap owners, as those of a MemoryEdge do. The host edge carries only lengths.
class IpcEdge final : public Edge {
 public:
  IpcEdge(std::unique_ptr<Edge> host, std::span<const std::size_t> capacities, device::Context context)
      : host_(std::move(host)),
        offsets_(lane_offsets(capacities.first(capacities.size() - 1))),
        last_lane_(capacities.size() - 1),
        context_(context),
        swapped_(last_lane_) {}
  IpcEdge(const IpcEdge&) = delete;
  IpcEdge& operator=(const IpcEdge&) = delete;
  ~IpcEdge() override {
    close_import();
    if (!host_) return;
    if (imported_ == 0) host_->send(last_lane_, 0);
    Exports::retire(std::move(host_), last_lane_, std::move(slab_));
    Exports::free_those_closed();
  }

  [[nodiscard]] std::size_t size() const noexcept { return offsets_.back(); }

  /// The three steps of opening. Each later one needs the peer's step before.
  void offer(std::shared_ptr<std::byte> slab, const Offer& own) noexcept {
    slab_ = std::move(slab);
    own_ = slab_ ? slab_.get() + own.offset : nullptr;
    failure_ = own.failure;
    tell(own);
  }
  void import() noexcept {
    const Offer theirs = heard();
    if (failure_ == 0) failure_ = theirs.failure;
    const device::InContext current(context_, std::nothrow);
    if (failure_ == 0) failure_ = current.failure();
    if (failure_ == 0)
      failure_ = driver().import_memory.attempt(&imported_, theirs.handle, device::with_peer_access);
    if (failure_ != 0) imported_ = 0;
    theirs_ = device::pointer_to(imported_ + theirs.offset);
    tell({.failure = failure_});
  }
  /// The driver's error at either end, or 0.
  device::Result settle() noexcept {
    const device::Result theirs = heard().failure;
    return failure_ != 0 ? failure_ : theirs;
  }
  [[nodiscard]] bool peer_has_spoken() { return host_->arrived(last_lane_); }

  /// After a failure. Both ends close what they have opened, and a fourth step waits for that.
  void give_up() noexcept {
    close_import();
    tell({});
  }
  std::unique_ptr<Edge> release_host() noexcept { return std::move(host_); }

  [[nodiscard]] Route route() const noexcept override { return host_->route(); }
  [[nodiscard]] std::string medium() const override { return "CUDA IPC"; }
  [[nodiscard]] std::byte* buffer(std::size_t lane) const noexcept override {
    return (swapped_[lane] ? theirs_ : own_) + offsets_[lane];
  }
  void send(std::size_t lane, std::size_t bytes) override { host_->send(lane, bytes); }
  [[nodiscard]] bool arrived(std::size_t lane) override { return host_->arrived(lane); }
  std::span<std::byte> take(std::size_t lane) noexcept override {
    swapped_[lane] = !swapped_[lane];
    return {buffer(lane), host_->take(lane).size()};
  }

 private:
  void tell(const Offer& offer) noexcept {
    std::memcpy(host_->buffer(last_lane_), &offer, sizeof offer);
    host_->send(last_lane_, sizeof offer);
  }
  Offer heard() noexcept {
    Offer offer;
    std::memcpy(&offer, host_->take(last_lane_).data(), sizeof offer);
    return offer;
  }
  void close_import() noexcept {
    if (imported_ != 0)
      device::release_when_idle(context_,
                                [&] { driver().close_import.attempt(std::exchange(imported_, 0)); });
  }

  std::unique_ptr<Edge> host_;
  std::vector<std::size_t> offsets_;
  std::size_t last_lane_;
  device::Context context_;
  std::vector<bool> swapped_;
  std::shared_ptr<std::byte> slab_;
  std::byte* own_ = nullptr;
  std::byte* theirs_ = nullptr;
  device::Address imported_ = 0;
  device::Result failure_ = 0;
};

bool tries_ipc(const PlanMemory& memory, int rank, int peer) {
  return peer != rank && memory.only_device_on(rank) && memory.only_device_on(peer);
}

// One allocation serves all of a plan's edges. The driver exports whole blocks of 2 MiB.
void offer_slab(std::span<IpcEdge* const> edges, device::Context context) noexcept {
  std::size_t total = 0;
  for (const IpcEdge* edge : edges) total += edge->size();
  std::shared_ptr<std::byte> slab;
  Offer offer;
  try {
    slab = device::allocate_shared(context, round_up(total, std::size_t{2} << 20));
    const device::InContext current(context);
    offer.failure = driver().export_memory.attempt(&offer.handle, device::address_of(slab.get()));
  } catch (const std::exception&) {
    offer.failure = device::out_of_memory;
  }
  for (IpcEdge* edge : edges) {
    edge->offer(slab, offer);
    offer.offset += edge->size();
  }
}

}  // namespace

void prepare_for_device(transport::EdgeRequest& request, const PlanMemory& memory, int rank) {
  if (tries_ipc(memory, rank, request.peer)) request.shared.capacities.push_back(sizeof(Offer));
  if (memory.only_device_on(rank) && settings().device_mpi) {
    request.mpi.allocate = [context = memory.packer.context()](std::size_t bytes) {
      return device::allocate_shared(context, bytes);
    };
  }
}

void adapt_to_device(std::span<std::unique_ptr<Edge>> edges, std::span<const transport::EdgeRequest> requests,
                     const PlanMemory& memory, const transport::Group& group, const std::string& call) {
  Exports::free_those_closed();
  device::Context context = memory.packer.context();
  std::vector<IpcEdge*> ipc;
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (edges[i]->route() != Route::shared_memory || !tries_ipc(memory, group.rank(), requests[i].peer))
      continue;
    auto edge = std::make_unique<IpcEdge>(std::move(edges[i]), requests[i].shared.capacities, context);
    ipc.push_back(edge.get());
    numbers.push_back(i);
    edges[i] = std::move(edge);
  }
  const auto await = [&](std::size_t each) {
    transport::wait_until(
        [&] { return ipc[each]->peer_has_spoken(); },
        [&] {
          return transport::Wait{call, &group, requests[numbers[each]].peer, "to share device memory"};
        });
  };
  if (!ipc.empty()) offer_slab(ipc, context);
  for (std::size_t each = 0; each < ipc.size(); ++each) {
    await(each);
    ipc[each]->import();
  }
  std::vector<device::Result> failures(edges.size());
  for (std::size_t each = 0; each < ipc.size(); ++each) {
    await(each);
    failures[numbers[each]] = ipc[each]->settle();
    if (failures[numbers[each]] != 0) ipc[each]->give_up();
  }
  for (std::size_t each = 0; each < ipc.size(); ++each) {
    if (failures[numbers[each]] == 0) continue;
    await(each);
    edges[numbers[each]] = ipc[each]->release_host();
  }

  for (std::size_t i = 0; i < edges.size(); ++i) {
    const bool by_mpi = edges[i]->route() == Route::mpi;
    if (by_mpi && requests[i].mpi.allocate)
      edges[i] = std::make_unique<DeviceMpiEdge>(std::move(edges[i]), context);
    if (!edges[i]->medium().empty() || (by_mpi && requests[i].mpi.allocate)) continue;
    const std::string why =
        failures[i] != 0 ? concat(", since CUDA IPC has failed with the error ", failures[i]) : "";
    edges[i] = std::make_unique<PinnedEdge>(
        std::move(edges[i]), (by_mpi ? requests[i].mpi : requests[i].shared).capacities, context, why);
  }
}

}  // namespace haloport::detail
