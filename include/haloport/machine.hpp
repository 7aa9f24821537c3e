/// \file
#pragma once

#include <haloport/config.hpp>
#include <haloport/per_axis.hpp>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace haloport {

namespace topology {
struct Model;
}

/// The most ranks that a machine may hold.
inline constexpr int max_machine_ranks = 1 << 24;
/// The most nodes that a machine may have.
inline constexpr int max_machine_nodes = 1 << 22;

/// Where a rank runs: a node, and one of that node's slots. Both count from 0.
struct Place {
  int node = 0;
  int slot = 0;

  friend bool operator==(const Place&, const Place&) = default;
};

/// Nodes with slots for ranks, joined by one switch, a tree of switches, or a torus or mesh. It also knows
/// the launch order: which rank a launcher starts in which slot. Nothing here communicates, and copies are
/// cheap.
class HALOPORT_API Machine {
 public:
  /// No machine, until one is assigned.
  Machine() = default;

  /// From a spec such as `cluster:10x48+6x64`, `torus:8x8x16/4` or `mesh:8x8x8`, or from the path of a
  /// machine file. `source` names the text in a message.
  [[nodiscard]] static Machine parse(std::string_view spec_or_path, std::string_view source = "the machine");
  /// From a host file of Open MPI, Hydra, PBS or Slurm. A host named once without a count gets
  /// `default_slots`, or one slot if that is 0.
  [[nodiscard]] static Machine from_host_file(const std::string& path, int default_slots = 0);
  /// From Slurm's notation, such as `n[08-11]` and `48(x3),24`. A single count stands for every node.
  [[nodiscard]] static Machine from_node_list(std::string_view nodes, std::string_view tasks_per_node);
  /// What a process sees without a launcher: `HALOPORT_MACHINE`, else its Slurm allocation, else this host
  /// with a slot for every `cores_per_rank` cores. `Sites` finds the machine of a running job.
  [[nodiscard]] static Machine detect(int cores_per_rank = 1);
  /// The hardware threads in a core of the node that an XML file of hwloc describes, or else of this host.
  /// Slurm's CPUs are threads, so this turns them into cores. Without hwloc it is 1.
  [[nodiscard]] static int threads_per_core(const std::string& node_xml = "");

  /// These hosts, under the switches that Slurm gives them: in `topology.conf`, in the default topology of
  /// `topology.yaml`, or in the output of `scontrol show topology`.
  [[nodiscard]] Machine with_switches(const std::string& topology_conf) const;
  /// The same for the topology of that name in `topology.yaml`.
  [[nodiscard]] Machine with_switches(const std::string& topology_yaml, const std::string& name) const;
  /// Every node divided into packages and NUMA domains as in an XML file of hwloc. Slot s has the
  /// `cores_per_rank` cores from core `s * cores_per_rank` on.
  [[nodiscard]] Machine with_node_xml(const std::string& path, int cores_per_rank = 1) const;
  /// A torus launched in an order such as `XYZT`, whose first letter runs fastest.
  [[nodiscard]] Machine with_launch_order(std::string_view letters) const;
  /// A torus launched by a Blue Gene map file. Slots that it does not list come last.
  [[nodiscard]] Machine with_map_file(const std::string& path) const;
  /// The same nodes with only the slots of `ranks`, launched in that order.
  [[nodiscard]] Machine subset(std::span<const int> ranks) const;

  /// The number of nodes.
  [[nodiscard]] int nodes() const;
  /// The most ranks that it holds.
  [[nodiscard]] int slots() const;
  /// The most ranks that a node holds.
  [[nodiscard]] int slots(int node) const;
  /// A node's host name; empty if the machine names none.
  [[nodiscard]] std::string host(int node) const;
  /// The slots in each of a node's packages.
  [[nodiscard]] std::vector<int> packages(int node) const;
  /// The slots in each of a node's NUMA domains.
  [[nodiscard]] std::vector<int> numa_domains(int node) const;
  /// The names of the switches above a node, from its leaf switch up; empty without a tree.
  [[nodiscard]] std::vector<std::string> switches(int node) const;

  /// Nodes along each axis of a torus or mesh, numbered with the last axis fastest; empty for a cluster.
  [[nodiscard]] Index shape() const;
  /// Which axes of `shape()` wrap round.
  [[nodiscard]] PerAxis<bool> wraps() const;
  /// A node's coordinates in `shape()`.
  [[nodiscard]] Index coords(int node) const;
  /// The node at `coords`, or -1 outside `shape()`.
  [[nodiscard]] int node_at(const Index& coords) const;
  /// Hops between two nodes: links on a torus, switches on a cluster, and 0 within a node.
  [[nodiscard]] int distance(int a, int b) const;
  /// A number shared by the nodes of one pset: a box of a torus, or a leaf switch; failing those, the node.
  [[nodiscard]] int pset(int node) const;

  /// Where the launcher starts a rank.
  [[nodiscard]] Place place(int rank) const;
  /// The rank that the launcher starts at a place; `no_rank` if there is no such place.
  [[nodiscard]] int rank_at(const Place& place) const;

  /// What the description left open, as a sentence for the user; usually empty.
  [[nodiscard]] std::string doubt() const;
  /// The text of a machine file that `parse` reads back.
  [[nodiscard]] std::string file_text() const;

  /// Whether this stands for a machine.
  explicit operator bool() const noexcept { return state_ != nullptr; }

 private:
  friend struct detail::Access;
  static constexpr const char* type_name = "Machine";
  std::shared_ptr<const topology::Model> state_;
};

}  // namespace haloport
