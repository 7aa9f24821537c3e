"""Process grids and grids."""

import contextlib
import math
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex, overload

import numpy as np

from . import _core, _transfers
from ._arguments import Handle, Index, PerAxis, expect, integer, integers, owners, per_axis, spec_of
from ._arrays import AnyArray, Array, readable
from ._box import Box, LocalBox
from ._choices import Order, Traffic
from ._comm import Comm, CommLike, wrap


class ProcessGrid(Handle[_core.ProcessGrid]):
    """Ranks arranged on 1 to 8 axes. Making one is collective.

    Args:
        ranks: Ranks along each axis. Entries of 0 are chosen.
        periodic: Which axes wrap round. A bare value stands for every axis.
        reorder: Whether ranks are renumbered to suit the machine. The grid's `comm` then has the new order.
        numbering: Which axis runs fastest in the rank numbers.
        traffic: The traffic that placing the ranks makes cheap.
        leave_out: Whether it may have fewer ranks than `comm`. On the others it is false.
    """

    __slots__ = ()

    def __init__(
        self,
        comm: CommLike,
        ranks: PerAxis,
        *,
        periodic: PerAxis | None = None,
        reorder: bool = False,
        numbering: Order = "row_major",
        traffic: Traffic = "halo",
        leave_out: bool = False,
    ) -> None:
        held = Comm(comm)._core
        with _core.Collective(held, "ProcessGrid"):
            self._held = _core.ProcessGrid.make(held, spec_of(_core.ProcessGridSpec, locals()))

    @staticmethod
    def of_machine(comm: CommLike) -> "ProcessGrid":
        """The grid in the machine's own shape, in which a rank's coordinates are its place. Collective."""
        held = Comm(comm)._core
        with _core.Collective(held, "ProcessGrid.of_machine"):
            return _processes(_core.ProcessGrid.of_machine(held))

    @property
    def comm(self) -> Comm:
        """The communicator to which every rank number here refers."""
        return wrap(self._core.comm())

    @property
    def axes(self) -> int:
        """The number of axes."""
        return len(self.ranks)

    @property
    def ranks(self) -> Index:
        """Ranks along each axis."""
        return self._core.ranks()

    @property
    def periodic(self) -> tuple[bool, ...]:
        """Which axes wrap round."""
        return self._core.periodic()

    @property
    def coords(self) -> Index:
        """This rank's coordinates."""
        return self.coords_of(self.comm.rank)

    def coords_of(self, rank: int) -> Index:
        """A rank's coordinates: none for one that gave `Grid.from_owned` an empty box."""
        return self._core.coords(rank)

    def rank_at(self, coords: PerAxis) -> int:
        """The rank at `coords`, wrapped on periodic axes; `no_rank` beyond a wall."""
        return self._core.rank_at(per_axis("coords", coords))

    def neighbour(self, axis: int, step: int) -> int:
        """The rank `step` places from this one along an axis; `no_rank` beyond a wall."""
        return self._core.neighbour(axis, step)

    def along(self, axes: PerAxis) -> Comm:
        """The ranks whose coordinates differ from this rank's only on `axes`. Not collective."""
        return wrap(self._core.along(per_axis("axes", integers("axes", axes))))

    def row(self) -> Comm:
        """On two axes, the ranks of this rank's row, numbered by column. Not collective."""
        return wrap(self._core.row())

    def column(self) -> Comm:
        """On two axes, the ranks of this rank's column, numbered by row. Not collective."""
        return wrap(self._core.column())

    def shift(self, axis: int, distance: int, data: AnyArray, out: AnyArray | None = None) -> bool:
        """Moves an array `distance` places up an axis, into `out` or else in place. Every rank calls it.

        `out` has the shape of what comes. From beyond a wall nothing comes, and the result is false.
        """
        return self._shift("ProcessGrid.shift", axis, distance, data, out)

    def _shift(self, call: str, axis: int, distance: int, data: object, out: object) -> bool:
        distance = integer("distance", distance)
        to, source = self.neighbour(axis, distance), self.neighbour(axis, -distance)
        _transfers.move(self._core.comm(), call, to, source, data, out, shift=True)
        return source != _transfers.NO_RANK

    def shifted(self, axis: int, distance: int, data: AnyArray) -> Array:
        """A `shift` of arrays whose first dimension differs between ranks, such as lists of particles.

        Returns the array that comes, which is empty beyond a wall.
        """
        like, length = np.empty(0), np.zeros((), np.int64)
        with contextlib.suppress(TypeError):  # the second shift refuses it, and tells the partners
            like = data = np.atleast_1d(readable("ProcessGrid.shifted", "data", data))
        self._shift("ProcessGrid.shifted", axis, distance, np.array(len(like), np.int64), length)
        out = np.empty((int(length), *like.shape[1:]), like.dtype)
        self._shift("ProcessGrid.shifted", axis, distance, data, out)
        return out

    def describe(self) -> str:
        """The grid's shape, this rank's place, and the route to each of its neighbours."""
        return self._core.describe()

    def __repr__(self) -> str:
        return f"<haloport.ProcessGrid: {f'{self.ranks} ranks' if self else 'empty'}>"


def _processes(held: _core.ProcessGrid) -> ProcessGrid:
    processes = ProcessGrid.__new__(ProcessGrid)
    processes._held = held
    return processes


class Grid(Handle[_core.Grid]):
    """A box of cells on 1 to 8 axes, divided among ranks. Making one is collective.

    Args:
        comm: A communicator, or a `ProcessGrid`, whose ranks, order and periodicity are kept.
        cells: Cells along each axis.
        ranks: Ranks along each axis. Entries of 0, the default, are chosen for the cells, and with
            `reorder` for the machine too.
        periodic: Which axes wrap round; by default none. A bare value stands for every axis.
        cuts: For each axis, every rank's first cell and then the cell count; empty to cut it evenly.
        reorder: Whether ranks are renumbered to suit the machine. The grid's `comm` then has the new order.
        numbering: Which axis runs fastest in the rank numbers.
        traffic: The traffic that placing the ranks makes cheap.
        divide: Whether chosen entries of `ranks` must divide `cells`.
        leave_out: Whether it may have fewer ranks than `comm`. On the others it is false.
    """

    __slots__ = ()

    def __init__(
        self,
        comm: CommLike | ProcessGrid,
        cells: PerAxis | None = None,
        *,
        ranks: PerAxis | None = None,
        periodic: PerAxis | None = None,
        cuts: Iterable[Iterable[SupportsIndex]] = (),
        reorder: bool = False,
        numbering: Order = "row_major",
        traffic: Traffic = "halo",
        divide: bool = False,
        leave_out: bool = False,
    ) -> None:
        held = comm._core.comm() if isinstance(comm, ProcessGrid) else Comm(comm)._core
        with _core.Collective(held, "Grid"):
            spec = spec_of(_core.GridSpec, locals())
            spec.set_cuts([integers("cuts", axis) for axis in cuts])
            self._held = _core.Grid.make(comm._core if isinstance(comm, ProcessGrid) else held, spec)

    @staticmethod
    def from_owned(comm: CommLike, owned: Box, periodic: PerAxis | None = None) -> "Grid":
        """The grid of a code with its own decomposition, from each rank's box. Ranks keep their numbers.

        It refuses gaps, overlaps and cuts that do not run through the whole grid. Collective.
        """
        grid, held = Grid.__new__(Grid), Comm(comm)._core
        with _core.Collective(held, "Grid.from_owned"):
            expect("Grid.from_owned", "owned", owned, Box)
            grid._held = _core.Grid.from_owned(
                held, (owned.start, owned.stop), per_axis("periodic", periodic)
            )
        return grid

    @property
    def processes(self) -> ProcessGrid:
        """The ranks and their arrangement."""
        return _processes(self._core.processes())

    @property
    def comm(self) -> Comm:
        """The communicator to which every rank number here refers."""
        return self.processes.comm

    @property
    def axes(self) -> int:
        """The number of axes."""
        return len(self.cells)

    @property
    def ranks(self) -> Index:
        """Ranks along each axis."""
        return self.processes.ranks

    @property
    def periodic(self) -> tuple[bool, ...]:
        """Which axes wrap round."""
        return self.processes.periodic

    @property
    def coords(self) -> Index:
        """This rank's coordinates in the process grid."""
        return self.processes.coords

    @property
    def cells(self) -> Index:
        """Cells along each axis."""
        return self._core.cells()

    @property
    def volume(self) -> int:
        """The number of cells in the whole grid."""
        return math.prod(self.cells)

    @property
    def owned(self) -> Box:
        """This rank's cells."""
        return self.owned_by(self.comm.rank)

    @property
    def local(self) -> LocalBox:
        """This rank's cells in local indices."""
        return self.to_local(self.owned)

    def neighbour(self, axis: int, step: int) -> int:
        """The rank `step` places from this one along an axis; `no_rank` beyond a wall."""
        return self.processes.neighbour(axis, step)

    def cuts(self, axis: int) -> tuple[int, ...]:
        """Every rank's first cell along an axis, and then the cell count."""
        return tuple(self._core.cuts(axis))

    def owned_by(self, rank: int) -> Box:
        """A rank's cells."""
        return Box._of(*self._core.owned(rank))

    def owner(self, cell: PerAxis | AnyArray | Sequence[PerAxis]) -> Any:
        """The rank that owns a cell, wrapped on periodic axes; `no_rank` beyond a wall.

        For an array of cells, whose last dimension has an index for each axis, it returns an array of ranks.
        """
        return owners("Grid.owner", self._core, self.axes, cell)

    @overload
    def to_local(self, cells: Box) -> LocalBox: ...
    @overload
    def to_local(self, cells: PerAxis) -> Index: ...
    def to_local(self, cells: Any) -> Any:
        """A cell or a box, from global indices to this rank's local ones. Nothing is wrapped."""
        if isinstance(cells, Box | LocalBox):
            expect("Grid.to_local", "the box", cells, Box)
            return LocalBox._of(self._core.to_local(cells.start), self._core.to_local(cells.stop))
        return self._core.to_local(per_axis("the cell", cells))

    @overload
    def to_global(self, cells: LocalBox) -> Box: ...
    @overload
    def to_global(self, cells: PerAxis) -> Index: ...
    def to_global(self, cells: Any) -> Any:
        """A cell or a box, from this rank's local indices to global ones. Nothing is wrapped."""
        if isinstance(cells, Box | LocalBox):
            expect("Grid.to_global", "the box", cells, LocalBox)
            return Box._of(self._core.to_global(cells.start), self._core.to_global(cells.stop))
        return self._core.to_global(per_axis("the cell", cells))

    def describe(self) -> str:
        """Who owns what, and the route to each of this rank's neighbours."""
        return self._core.describe()

    def __repr__(self) -> str:
        return f"<haloport.Grid: {f'{self.cells} cells on {self.ranks} ranks' if self else 'empty'}>"
