"""Machines, placements, and where the ranks of a job run."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from . import _core
from ._arguments import Index, PerAxis, choice, expect, integers, per_axis, spec_of
from ._choices import LauncherFile, Order, Traffic
from ._comm import Comm, CommLike, wrap

Path: TypeAlias = str | os.PathLike[str]


class Place(NamedTuple):
    """Where a rank runs: a node, and one of that node's slots. Both count from 0."""

    node: int
    slot: int


@dataclass(frozen=True)
class Loads:
    """What a placement asks of the network. The traffic between two ranks counts once, not once each way.

    Attributes:
        cost: Bytes times hops.
        busiest_node: The most bytes between one node and all others.
        busiest_link: The most bytes over one link; None for transposes too large to count.
        between_domains: Bytes between the NUMA domains of a node, over all nodes.
    """

    cost: float
    busiest_node: float
    busiest_link: float | None
    between_domains: float


class Machine:
    """Nodes with slots for ranks, their network, and the launch order. Nothing here communicates.

    Make one with `parse`, `from_host_file`, `from_node_list` or `detect`.
    """

    __slots__ = ("_core",)

    def __init__(self, _held: _core.Machine) -> None:
        if not isinstance(_held, _core.Machine):
            raise TypeError("make a Machine with Machine.parse, from_host_file, from_node_list or detect")
        self._core = _held

    @staticmethod
    def parse(spec_or_path: Path) -> "Machine":
        """From a spec such as "cluster:10x48", "torus:8x8x16/4" or "mesh:8x8x8", or from a machine file."""
        return Machine(_core.Machine.parse(os.fspath(spec_or_path)))

    @staticmethod
    def from_host_file(path: Path, default_slots: int = 0) -> "Machine":
        """From a host file of Open MPI, Hydra, PBS or Slurm. A host without a count gets `default_slots`."""
        return Machine(_core.Machine.from_host_file(os.fspath(path), default_slots))

    @staticmethod
    def from_node_list(nodes: str, tasks_per_node: str) -> "Machine":
        """From Slurm's notation, such as "n[08-11]" and "48(x3),24"."""
        return Machine(_core.Machine.from_node_list(nodes, tasks_per_node))

    @staticmethod
    def detect(cores_per_rank: int = 1) -> "Machine":
        """HALOPORT_MACHINE, else the Slurm allocation, else this host. `Sites` finds a running job's."""
        return Machine(_core.Machine.detect(cores_per_rank))

    def with_switches(self, topology_conf: Path, name: str = "") -> "Machine":
        """These hosts, with switches from Slurm's topology.conf, topology.yaml or `scontrol show topology`.

        `name` chooses a topology of the YAML file, instead of the cluster's default.
        """
        return Machine(self._core.with_switches(os.fspath(topology_conf), name))

    def with_node_xml(self, path: Path, cores_per_rank: int = 1) -> "Machine":
        """Every node divided into packages and NUMA domains as in an XML file of hwloc."""
        return Machine(self._core.with_node_xml(os.fspath(path), cores_per_rank))

    def with_launch_order(self, letters: str) -> "Machine":
        """A torus launched in an order such as "XYZT", whose first letter runs fastest."""
        return Machine(self._core.with_launch_order(letters))

    def with_map_file(self, path: Path) -> "Machine":
        """A torus launched by a Blue Gene map file."""
        return Machine(self._core.with_map_file(os.fspath(path)))

    def subset(self, ranks: Iterable[int]) -> "Machine":
        """The same nodes with only the slots of `ranks`, launched in that order."""
        return Machine(self._core.subset(integers("ranks", ranks)))

    @property
    def nodes(self) -> int:
        """The number of nodes."""
        return self._core.nodes()

    @property
    def slots(self) -> int:
        """The most ranks that it holds."""
        return self._core.slots()

    @property
    def shape(self) -> Index:
        """Nodes along each axis of a torus or mesh; empty for a cluster."""
        return self._core.shape()

    @property
    def wraps(self) -> tuple[bool, ...]:
        """Which axes of `shape` wrap round."""
        return self._core.wraps()

    @property
    def doubt(self) -> str:
        """What the description left open, as a sentence for the user; usually empty."""
        return self._core.doubt()

    def slots_of(self, node: int) -> int:
        """The most ranks that a node holds."""
        return self._core.slots_of(node)

    def host(self, node: int) -> str:
        """A node's host name; empty if the machine names none."""
        return self._core.host(node)

    def packages(self, node: int) -> list[int]:
        """The slots in each of a node's packages."""
        return self._core.packages(node)

    def numa_domains(self, node: int) -> list[int]:
        """The slots in each of a node's NUMA domains."""
        return self._core.numa_domains(node)

    def switches(self, node: int) -> list[str]:
        """The names of the switches above a node, from its leaf switch up."""
        return self._core.switches(node)

    def coords(self, node: int) -> Index:
        """A node's coordinates in `shape`."""
        return self._core.coords(node)

    def node_at(self, coords: PerAxis) -> int:
        """The node at `coords`, or -1 outside `shape`."""
        return self._core.node_at(per_axis("coords", coords))

    def distance(self, a: int, b: int) -> int:
        """Hops between two nodes: links on a torus, switches on a cluster, and 0 within a node."""
        return self._core.distance(a, b)

    def pset(self, node: int) -> int:
        """A number shared by the nodes of one pset: a box of a torus, or a leaf switch; else the node."""
        return self._core.pset(node)

    def place(self, rank: int) -> Place:
        """Where the launcher starts a rank."""
        return Place(*self._core.place(rank))

    def rank_at(self, place: tuple[int, int]) -> int:
        """The rank that the launcher starts at a place; `no_rank` if there is no such place."""
        return self._core.rank_at(place)

    def file_text(self) -> str:
        """The text of a machine file that `parse` reads back."""
        return self._core.file_text()

    def __repr__(self) -> str:
        return f"<haloport.Machine: {self.slots} slots on {self.nodes} nodes>"


class Placement:
    """The cheapest place found on a machine for every rank of a process grid. Nothing here communicates.

    Args:
        cells: Cells along each axis. Without them every face counts 1.
        ranks: Ranks along each axis. Entries of 0, the default, are chosen.
        periodic: Which axes wrap round.
        traffic: The traffic to make cheap.
        bytes: Bytes sent along each axis for one cell.
        numbering: The program's numbering of its ranks.
        divide: Whether chosen entries of `ranks` must divide `cells`.
        leave_out: Whether the grid may have fewer ranks than the machine has slots.
        keep_first: Whether the grid's rank 0 must stay where the launcher starts rank 0.
        effort: Scales the search's work, from 0 to 1000.
        seed: Seeds the search. The same arguments always give the same placement.
    """

    __slots__ = ("_core", "_machine")

    def __init__(
        self,
        machine: Machine,
        cells: PerAxis | None = None,
        *,
        ranks: PerAxis | None = None,
        periodic: PerAxis | None = None,
        traffic: Traffic = "halo",
        bytes: PerAxis = 1,
        numbering: Order = "row_major",
        divide: bool = False,
        leave_out: bool = False,
        keep_first: bool = False,
        effort: float = 1,
        seed: int = 0,
    ) -> None:
        self._machine = expect("Placement", "machine", machine, Machine)
        self._core = _core.Placement(machine._core, spec_of(_core.PlacementSpec, locals()))

    def unplaced(self) -> "Placement":
        """The same grid where the launcher alone would put it."""
        other = Placement.__new__(Placement)
        other._core, other._machine = self._core.unplaced(), self._machine
        return other

    @property
    def machine(self) -> Machine:
        """The machine."""
        return self._machine

    @property
    def ranks(self) -> Index:
        """Ranks along each axis."""
        return self._core.ranks()

    @property
    def periodic(self) -> tuple[bool, ...]:
        """Which axes wrap round."""
        return self._core.periodic()

    @property
    def size(self) -> int:
        """The number of ranks in the grid."""
        return self._core.size()

    @property
    def strategy(self) -> str:
        """The strategy that found it, such as "blocks"."""
        return self._core.strategy()

    def place(self, rank: int) -> Place:
        """The place of a grid rank. Grid ranks count with the last axis fastest."""
        return Place(*self._core.place(rank))

    def launch_rank(self, rank: int) -> int:
        """The rank that the launcher starts at `place(rank)`."""
        return self._core.launch_rank(rank)

    def loads(self) -> Loads:
        """Counts the traffic."""
        loads = self._core.loads()
        return Loads(loads.cost, loads.busiest_node, loads.busiest_link, loads.between_domains)

    def lower_bound(self) -> float:
        """No placement of this grid on this machine costs less."""
        return self._core.lower_bound()

    def file_text(self, format: LauncherFile, cores_per_rank: int = 1) -> str:
        """The text of a file that makes a launcher start the ranks at their places."""
        return self._core.file_text(choice("format", format, _core.LauncherFile), cores_per_rank)

    def __repr__(self) -> str:
        return f"<haloport.Placement: {self.ranks} ranks on {self._machine.nodes} nodes>"


class Sites:
    """Where the ranks of a communicator run. Making it is collective."""

    __slots__ = ("_core", "_comm")

    def __init__(self, comm: CommLike) -> None:
        self._comm = Comm(comm)
        with _core.Collective(self._comm._core, "Sites"):
            self._core = _core.Sites.find(self._comm._core)

    @property
    def comm(self) -> Comm:
        """The communicator to which every rank number here refers."""
        return self._comm

    @property
    def machine(self) -> Machine:
        """All of HALOPORT_MACHINE, if that is set; else the nodes of this communicator."""
        return Machine(self._core.machine())

    def place(self, rank: int | None = None) -> Place:
        """A rank's place on `machine`, by default this rank's."""
        return Place(*self._core.place(self._comm.rank if rank is None else rank))

    def rank_at(self, place: tuple[int, int]) -> int:
        """The rank at a place; `no_rank` if none of this communicator runs there."""
        return self._core.rank_at(place)

    def node(self) -> Comm:
        """The ranks on this rank's node, in order of their slots. Collective."""
        with _core.Collective(self._comm._core, "Sites.node"):
            return wrap(self._core.node())

    def across_nodes(self) -> Comm:
        """The ranks that have this rank's number in their `node()`, in order of their nodes. Collective."""
        with _core.Collective(self._comm._core, "Sites.across_nodes"):
            return wrap(self._core.across_nodes())

    def pset(self) -> Comm:
        """The ranks in this rank's `Machine.pset`, in order of their nodes and then slots. Collective."""
        with _core.Collective(self._comm._core, "Sites.pset"):
            return wrap(self._core.pset())

    def across_psets(self) -> Comm:
        """The ranks that have this rank's number in their `pset()`, in order of their psets. Collective."""
        with _core.Collective(self._comm._core, "Sites.across_psets"):
            return wrap(self._core.across_psets())
