// Ranks that can talk to each other.
#pragma once

#include "transport/edge.hpp"
#include "transport/wait.hpp"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace haloport::transport {

/// An edge to another rank, which asks for the same one.
struct EdgeRequest {
  int peer = 0;
  int id = 0;    ///< tells apart the edges to one peer in one `connect`
  Lanes shared;  ///< if the route is shared memory
  Lanes mpi;     ///< if it is MPI
};

struct Connections {
  std::vector<std::unique_ptr<Edge>> edges;  ///< in the order of the requests
  std::string fallback;                      ///< why an edge on one node has to use MPI, if one has
};

enum class Reduction { sum, min, max };

/// Every call that takes a `Describe` is collective.
class Group {
 public:
  /// Never waits.
  virtual ~Group() = default;

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }

  /// This rank's number in the whole job, and the size of the job.
  [[nodiscard]] virtual int world_rank() const = 0;
  [[nodiscard]] virtual int world_size() const = 0;

  /// Finds the ranks to share memory with: those on this host that give the same `node`, unless it is
  /// negative. It comes before any `connect`.
  virtual void find_node(int node, Describe what) = 0;

  /// Waits only for the peers. If it throws on this rank, the peers' calls still return.
  virtual Connections connect(std::span<const EdgeRequest> requests, Describe what) = 0;

  /// A sum wraps round.
  virtual void all_reduce(std::span<std::uint64_t> values, Reduction how, Describe what) = 0;
  virtual void broadcast(std::span<std::byte> bytes, int root, Describe what) = 0;
  /// Rank r gives the r-th of `size()` equal parts of `bytes`, and gets the others.
  virtual void all_gather(std::span<std::byte> bytes, Describe what) = 0;

 protected:
  Group(int rank, int size) : rank_(rank), size_(size) {}

 private:
  int rank_;
  int size_;
};

}  // namespace haloport::transport
