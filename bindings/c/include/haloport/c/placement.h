/// \file
/// Machines, and the places of ranks on them.
#ifndef HALOPORT_C_PLACEMENT_H
#define HALOPORT_C_PLACEMENT_H

#include <haloport/c/comm.h>

/// Nodes with slots for ranks, and the network between them. Nothing about it communicates.
typedef struct haloport_machine haloport_machine;
/// A place on a machine for every rank of a process grid. Grid ranks count with the last axis fastest.
typedef struct haloport_placement haloport_placement;
/// Where the ranks of a communicator run.
typedef struct haloport_sites haloport_sites;

/// A node, and one of its slots.
typedef struct haloport_place {
  int node;
  int slot;
} haloport_place;

/// From a spec such as `cluster:10x48` or `torus:8x8x16/4`, or from the path of a machine file.
HALOPORT_C_API haloport_status haloport_machine_parse(const char* spec_or_path, haloport_machine** machine);
/// From a host file. A host named once without a count gets `default_slots`, or one slot if that is 0.
HALOPORT_C_API haloport_status haloport_machine_from_host_file(const char* path, int default_slots,
                                                               haloport_machine** machine);
/// From Slurm's notation, such as `n[08-11]` and `48(x3),24`.
HALOPORT_C_API haloport_status haloport_machine_from_node_list(const char* nodes, const char* tasks_per_node,
                                                               haloport_machine** machine);
/// `HALOPORT_MACHINE`, else the Slurm allocation, else this host with a slot for every `cores_per_rank`
/// cores.
HALOPORT_C_API haloport_status haloport_machine_detect(int cores_per_rank, haloport_machine** machine);
/// These hosts, under the switches that Slurm gives them: in `topology.conf`, in the default topology of
/// `topology.yaml`, or in the output of `scontrol show topology`.
HALOPORT_C_API haloport_status haloport_machine_with_switches(const haloport_machine* machine,
                                                              const char* path, haloport_machine** changed);
/// The same for the topology of that name in `topology.yaml`.
HALOPORT_C_API haloport_status haloport_machine_with_switches_of(const haloport_machine* machine,
                                                                 const char* path, const char* name,
                                                                 haloport_machine** changed);
/// Every node divided into packages and NUMA domains as in an XML file of hwloc.
HALOPORT_C_API haloport_status haloport_machine_with_node_xml(const haloport_machine* machine,
                                                              const char* path, int cores_per_rank,
                                                              haloport_machine** changed);
/// A torus launched in an order such as `XYZT`, whose first letter runs fastest.
HALOPORT_C_API haloport_status haloport_machine_with_launch_order(const haloport_machine* machine,
                                                                  const char* letters,
                                                                  haloport_machine** changed);
/// A torus launched by a Blue Gene map file.
HALOPORT_C_API haloport_status haloport_machine_with_map_file(const haloport_machine* machine,
                                                              const char* path, haloport_machine** changed);
/// The number of nodes.
HALOPORT_C_API haloport_status haloport_machine_nodes(const haloport_machine* machine, int* nodes);
/// The most ranks that it holds.
HALOPORT_C_API haloport_status haloport_machine_slots(const haloport_machine* machine, int* slots);
/// The most ranks that a node holds.
HALOPORT_C_API haloport_status haloport_machine_slots_of(const haloport_machine* machine, int node,
                                                         int* slots);
/// A node's host name; empty if the machine names none.
HALOPORT_C_API haloport_status haloport_machine_host(const haloport_machine* machine, int node,
                                                     const char** text);
/// A number shared by the nodes of one pset: a box of a torus, or a leaf switch; failing those, the node.
HALOPORT_C_API haloport_status haloport_machine_pset(const haloport_machine* machine, int node, int* pset);
/// Where the launcher starts a rank.
HALOPORT_C_API haloport_status haloport_machine_place(const haloport_machine* machine, int rank,
                                                      haloport_place* place);
/// What the description left open, as a sentence for the user; usually empty.
HALOPORT_C_API haloport_status haloport_machine_doubt(const haloport_machine* machine, const char** text);
/// The text of a machine file that describes it in full.
HALOPORT_C_API haloport_status haloport_machine_file_text(const haloport_machine* machine, const char** text);
/// Hops between two nodes.
HALOPORT_C_API haloport_status haloport_machine_distance(const haloport_machine* machine, int a, int b,
                                                         int* hops);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_machine_free(haloport_machine* machine);

/// What the ranks of a grid send to each other.
typedef int haloport_traffic;
/// A face to each neighbour, or a share to every rank in each of its lines.
enum { HALOPORT_TRAFFIC_HALO, HALOPORT_TRAFFIC_TRANSPOSE };

/// Options of a placement, as in `haloport::PlacementSpec`. Lists have an entry for each of the `axes`.
typedef struct haloport_placement_spec {
  size_t size;  ///< set by the defaults
  int axes;
  haloport_traffic traffic;
  int64_t cells[HALOPORT_MAX_AXES];  ///< if all are 0, every face counts 1
  int64_t ranks[HALOPORT_MAX_AXES];  ///< entries of 0 are chosen
  int64_t bytes[HALOPORT_MAX_AXES];  ///< sent for one cell
  int periodic[HALOPORT_MAX_AXES];
  haloport_order numbering;
  int divide;
  int leave_out;
  int keep_first;
  double effort;
  uint64_t seed;
} haloport_placement_spec;

/// One byte a cell, and an effort of 1.
static inline haloport_placement_spec haloport_placement_spec_defaults(void) {
  const haloport_placement_spec spec = {sizeof spec,
                                        0,
                                        HALOPORT_TRAFFIC_HALO,
                                        {0},
                                        {0},
                                        {1, 1, 1, 1, 1, 1, 1, 1},
                                        {0},
                                        HALOPORT_ROW_MAJOR,
                                        0,
                                        0,
                                        0,
                                        1,
                                        0};
  return spec;
}

/// What a placement asks of the network, as in `haloport::Loads`.
typedef struct haloport_loads {
  double cost;
  double busiest_node;
  double busiest_link;  ///< -1 where it is not counted
  double between_domains;
} haloport_loads;

/// A file that makes a launcher start ranks at their places.
typedef int haloport_launcher_file;
/// A rank file, a host for each rank, `MPICH_RANK_ORDER`, and a map file.
enum { HALOPORT_FILE_OPEN_MPI, HALOPORT_FILE_HOST_PER_RANK, HALOPORT_FILE_CRAY, HALOPORT_FILE_BLUE_GENE };

/// Searches for the cheapest placement.
HALOPORT_C_API haloport_status haloport_placement_create(const haloport_machine* machine,
                                                         const haloport_placement_spec* spec,
                                                         haloport_placement** placement);
/// The same grid where the launcher alone would put it.
HALOPORT_C_API haloport_status haloport_placement_unplaced(const haloport_placement* placement,
                                                           haloport_placement** unplaced);
/// The number of axes.
HALOPORT_C_API haloport_status haloport_placement_axes(const haloport_placement* placement, int* axes);
/// Ranks along each axis.
HALOPORT_C_API haloport_status haloport_placement_ranks(const haloport_placement* placement, int64_t* ranks);
/// Which axes wrap round.
HALOPORT_C_API haloport_status haloport_placement_periodic(const haloport_placement* placement,
                                                           int* periodic);
/// The number of ranks in the grid.
HALOPORT_C_API haloport_status haloport_placement_size(const haloport_placement* placement, int* size);
/// The strategy that found it, such as `blocks`.
HALOPORT_C_API haloport_status haloport_placement_strategy(const haloport_placement* placement,
                                                           const char** text);
/// The place of a grid rank.
HALOPORT_C_API haloport_status haloport_placement_place(const haloport_placement* placement, int rank,
                                                        haloport_place* place);
/// The rank that the launcher starts there.
HALOPORT_C_API haloport_status haloport_placement_launch_rank(const haloport_placement* placement, int rank,
                                                              int* launch_rank);
/// Counts the traffic.
HALOPORT_C_API haloport_status haloport_placement_loads(const haloport_placement* placement,
                                                        haloport_loads* loads);
/// No placement of this grid on this machine costs less.
HALOPORT_C_API haloport_status haloport_placement_lower_bound(const haloport_placement* placement,
                                                              double* cost);
/// The text of a launcher file. Every such text is valid until this thread asks for the next.
HALOPORT_C_API haloport_status haloport_placement_file_text(const haloport_placement* placement,
                                                            haloport_launcher_file format, int cores_per_rank,
                                                            const char** text);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_placement_free(haloport_placement* placement);

/// Collective.
HALOPORT_C_API haloport_status haloport_sites_create(const haloport_comm* comm, haloport_sites** sites);
/// The machine, for as long as the sites live.
HALOPORT_C_API haloport_status haloport_sites_machine(const haloport_sites* sites,
                                                      const haloport_machine** machine);
/// A rank's place on it.
HALOPORT_C_API haloport_status haloport_sites_place(const haloport_sites* sites, int rank,
                                                    haloport_place* place);
/// The ranks on this rank's node. Collective.
HALOPORT_C_API haloport_status haloport_sites_node(const haloport_sites* sites, haloport_comm** comm);
/// The ranks that have this rank's number on their nodes. Collective.
HALOPORT_C_API haloport_status haloport_sites_across_nodes(const haloport_sites* sites, haloport_comm** comm);
/// The ranks in this rank's pset. Collective.
HALOPORT_C_API haloport_status haloport_sites_pset(const haloport_sites* sites, haloport_comm** comm);
/// The ranks that have this rank's number in their psets. Collective.
HALOPORT_C_API haloport_status haloport_sites_across_psets(const haloport_sites* sites, haloport_comm** comm);
/// Never waits, and takes null. What was made from it lives on.
HALOPORT_C_API void haloport_sites_free(haloport_sites* sites);

#endif
