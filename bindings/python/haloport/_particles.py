"""Particles in the caller's own arrays."""

import os
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arguments import Index, integer, spec_of
from ._arrays import AnyArray, Array
from ._blocks import BlockGrid
from ._box import Box
from ._choices import Strays
from ._comm import Comm, CommLike
from ._field import Field
from ._files import Path
from ._grid import Grid
from ._index_map import IndexMap
from ._particle_arrays import Listed, Positions, checked, is_dense, rows_of
from ._pending import Pending
from ._values import converted


class PendingGhosts(Pending[_core.PendingGhosts]):
    """A call on ghost particles in flight, which keeps its arrays alive. Leaving `with` finishes it."""

    __slots__ = ()


def _lengths(name: str, given: ArrayLike | None, axes: int) -> list[float]:
    if given is None:
        return []
    lengths = converted("Particles", name, given, np.dtype(float))
    return [float(lengths)] * axes if lengths.ndim == 0 else [float(each) for each in lengths]


class Particles:
    """Moves particles between ranks. It keeps no particle itself. Making one is collective.

    Each call takes arrays of any plain dtypes, whose first dimension counts the particles. A call that
    changes that count returns new arrays, in the form of its arguments. `positions` is an array of points, a
    tuple with an array for each axis, or the names of such members in the record array that follows.

    Args:
        grid: Each particle belongs to the rank that owns its cell. With a `Comm` there is only `migrate_to`.
        low: Where the grid's first cell begins, along each axis or all. By default at 0.
        high: Where its last cell ends. By default each cell is 1 long.
        reach: How far beyond this rank's box `find_ghosts` looks. That call needs it.
        strays: Whether to "refuse" or "remove" a particle beyond a wall, or whose position is not finite.
        name: What messages call the particles.
    """

    __slots__ = ("_core", "_comm", "_axes", "_with_ghosts", "__weakref__")

    def __init__(
        self,
        grid: Grid | CommLike,
        *,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
        reach: ArrayLike | None = None,
        strays: Strays = "refuse",
        name: str = "",
    ) -> None:
        if isinstance(grid, BlockGrid):
            raise TypeError("Particles: the grid is a BlockGrid; give its comm, and use migrate_to")
        self._comm, self._axes = (grid.comm, grid.axes) if isinstance(grid, Grid) else (Comm(grid), 0)
        self._with_ghosts: list[weakref.ref[Array]] = []  # what `drop_ghosts` was last given
        with _core.Collective(self._comm._core, "Particles"):
            spec = spec_of(_core.ParticleSpec, locals())
            lengths = {"low": low, "high": high, "reach": reach}
            spec.set_lengths(*[_lengths(*each, max(self._axes, 1)) for each in lengths.items()])
            self._core = (
                _core.Particles.on_grid(grid._core, spec)
                if isinstance(grid, Grid)
                else _core.Particles.on_comm(self._comm._core, spec)
            )

    def migrate(self, positions: Positions, *arrays: AnyArray) -> Any:
        """Drops the ghosts, wraps the positions, and sends each particle to its cell's owner. Collective."""
        return self._moved(
            "Particles.migrate",
            positions,
            arrays,
            lambda listed: self._core.migrate(listed.rows, listed.positions),
        )

    def migrate_to(self, destinations: AnyArray, *arrays: AnyArray) -> Any:
        """The same with a rank for each owned particle."""
        call = "Particles.migrate_to"
        return self._moved(
            call,
            None,
            arrays,
            lambda listed: self._core.migrate_to(rows_of(checked(call, destinations)), listed.rows),
        )

    def find_ghosts(self, positions: Positions, *arrays: AnyArray) -> Any:
        """Replaces the ghosts by every periodic image within `reach` of this rank's box. Collective."""
        return self._moved(
            "Particles.find_ghosts",
            positions,
            arrays,
            lambda listed: self._core.find_ghosts(listed.rows, listed.positions),
        )

    def drop_ghosts(self, *arrays: AnyArray) -> Any:
        """Views without the ghosts, so that particles can be created or destroyed. Involves no other rank."""
        listed = Listed("Particles.drop_ghosts", None, arrays)
        owned = self._core.drop_ghosts(listed.rows)
        self._with_ghosts = [weakref.ref(array) for array in listed.arrays if len(array) > owned]
        return listed.as_given([array[:owned] for array in listed.arrays])

    def exchange_positions(self, *positions: AnyArray | Sequence[AnyArray]) -> None:
        """Gives the ghosts their owners' positions, shifted by the periods. Every rank calls it.

        It takes one array of points, or one for each axis. This call and the next two write in place.
        """
        self._run(_core.GhostCall.exchange_positions, positions)

    def exchange(self, *arrays: AnyArray) -> None:
        """Gives the ghosts their owners' entries as they are."""
        self._run(_core.GhostCall.exchange, arrays)

    def accumulate(self, *arrays: AnyArray) -> None:
        """Adds each ghost's entries to its owner's, in a fixed order."""
        self._run(_core.GhostCall.accumulate, arrays)

    def start_exchange_positions(self, *positions: AnyArray | Sequence[AnyArray]) -> PendingGhosts:
        """Sends the positions, and returns. The arrays must be contiguous in the order of C."""
        return self._start(_core.GhostCall.exchange_positions, positions)

    def start_exchange(self, *arrays: AnyArray) -> PendingGhosts:
        """The same for an exchange."""
        return self._start(_core.GhostCall.exchange, arrays)

    def start_accumulate(self, *arrays: AnyArray) -> PendingGhosts:
        """The same for an accumulation."""
        return self._start(_core.GhostCall.accumulate, arrays)

    @property
    def comm(self) -> Comm:
        """The ranks."""
        return self._comm

    @property
    def owned_count(self) -> int:
        """This rank's particles after the last `migrate` or `find_ghosts`. They come first in the arrays."""
        return self._core.owned_count()

    @property
    def ghost_count(self) -> int:
        """The ghosts that follow them."""
        return self._core.ghost_count()

    @property
    def removed_count(self) -> int:
        """The strays that the last migration has removed from this rank."""
        return self._core.removed_count()

    def cell(self, axis: int, positions: ArrayLike) -> Any:
        """The global index of the cell of one position along an axis, or of each in an array.

        This is what decides a particle's owner, so use it to deposit. Nothing is wrapped.
        """
        if not 0 <= integer("axis", axis) < self._axes:
            raise ValueError(f"Particles.cell: there is no axis {axis}; the grid has {self._axes}")
        given = converted("Particles.cell", "positions", positions, np.dtype(float))
        cells = np.empty(given.shape, np.int64)
        self._core.cells(axis, np.require(given.reshape(-1), requirements=["A"]), cells.reshape(-1))
        return cells if cells.ndim else int(cells)

    def copy_removed(self, positions: Positions, *arrays: AnyArray) -> Any:
        """New arrays with those strays. It takes arrays like the last migration's, for their dtypes alone."""
        listed = Listed("Particles.copy_removed", positions, arrays)
        made = listed.with_length(self.removed_count)
        self._core.copy_removed([rows_of(array) for array in made])
        return listed.as_given(made)

    def balanced_cuts(self, *positions: AnyArray | Sequence[AnyArray]) -> tuple[Index, ...]:
        """Cuts for a grid of the same cells and ranks, which share the particles evenly. Collective."""
        with _core.Collective(self._comm._core, call := "Particles.balanced_cuts"):
            return tuple(map(tuple, self._core.balanced_cuts(Listed(call, None, _flat(positions)).rows)))

    def field(self, array: AnyArray) -> Field:
        """A view of an array's owned entries as a field of one axis, for files and sums. Collective.

        The ranks follow each other along that axis. Of a record array, give each member.
        """
        with _core.Collective(self._comm._core, call := "Particles.field"):
            owned = checked(call, array)
            owned = owned[: self._core.owned_in(rows_of(owned))]
        if not self._comm.any(len(owned) > 0):
            return Field(IndexMap(self._comm), owned)
        first = self._comm.exclusive_scan(len(owned))
        return Field(Grid.from_owned(self._comm, Box(first, first + len(owned))), owned)

    def share_in_file(self, path: Path, name: str) -> int:
        """The particles that this rank should read from a dataset. Drop the ghosts first. Collective."""
        with _core.Collective(self._comm._core, "Particles.share_in_file"):
            return self._core.share_in_file(os.fsencode(path), name)

    def describe(self) -> str:
        """This rank's particles, its neighbours and its buffers."""
        return self._core.describe()

    def __repr__(self) -> str:
        return f"<haloport.{self.describe().splitlines()[0]}>"

    def _moved(
        self,
        call: str,
        positions: Positions | None,
        arrays: tuple[object, ...],
        send: Callable[[Listed], int],
    ) -> Any:
        with _core.Collective(self._comm._core, call, several_steps=True):
            listed = Listed(call, positions, arrays)
            if any(old() is array for old in self._with_ghosts for array in listed.arrays):
                raise ValueError(f"{call}: an array still has its ghosts; give what drop_ghosts returned")
            made = listed.with_length(send(listed))
            self._core.place(listed.rows, [rows_of(array) for array in made])
        return listed.as_given(made)

    def _run(self, call: _core.GhostCall, arrays: tuple[object, ...]) -> None:
        written = _written(call, arrays)
        dense = [array if is_dense(array) else array.copy() for array in written]
        self._core.run(call, [rows_of(array) for array in dense])
        for array, copy in zip(written, dense, strict=True):
            if copy is not array:
                array[...] = copy

    def _start(self, call: _core.GhostCall, arrays: tuple[object, ...]) -> PendingGhosts:
        written = _written(call, arrays)
        if not all(map(is_dense, written)):
            raise ValueError(
                f"Particles.start_{call.name}: an array is not contiguous in the order of C; give one "
                f"that is, or call {call.name}"
            )
        return PendingGhosts(self._core.start(call, [rows_of(array) for array in written]), written)


def _flat(arrays: tuple[object, ...]) -> list[object]:
    return [each for given in arrays for each in (given if isinstance(given, list | tuple) else (given,))]


def _written(call: _core.GhostCall, arrays: tuple[object, ...]) -> list[Array]:
    written = [checked(f"Particles.{call.name}", each) for each in _flat(arrays)]
    if not all(array.flags.writeable for array in written):
        raise ValueError(f"Particles.{call.name}: an array is read-only; give a writable one")
    return written
